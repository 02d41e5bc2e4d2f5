#include "compiler/checker/narrowing.h"

#include <string.h>

#include "compiler/checker/build.h"
#include "compiler/checker/names.h"

struct Fact {
    const Fact *next;
    size_t count; /* From here on. */
    Meaning root;
    const AstExpr *path;
};

static bool is_field(const AstExpr *path) { return path->kind == AST_FIELD || path->kind == AST_MAYBE_FIELD; }

/* Unknown if it is not a path. */
static Meaning root_of(const Checker *checker, const AstExpr *path) {
    while (is_field(path)) path = path->field.record;
    if (path->kind == AST_IT) return find_value(checker, "it");
    return path->kind == AST_NAME ? find_value(checker, path->name.text) : (Meaning){0};
}

static bool is_about(const Fact *fact, Meaning root, const AstExpr *known, const AstExpr *path) {
    if (fact->root.binding != root.binding || fact->root.entity != root.entity) return false;
    for (; is_field(known) && is_field(path); known = known->field.record, path = path->field.record) {
        if (strcmp(known->field.name.text, path->field.name.text) != 0) return false;
    }
    return !is_field(known) && !is_field(path);
}

static bool holds(const Fact *facts, Meaning root, const AstExpr *path) {
    while (facts && !is_about(facts, root, facts->path, path)) facts = facts->next;
    return facts;
}

static size_t count_of(const Fact *facts) { return facts ? facts->count : 0; }

static const Fact *add(Checker *checker, const Fact *facts, Meaning root, const AstExpr *path) {
    Fact *fact = DF_NEW(checker->arena, Fact);
    *fact = (Fact){facts, count_of(facts) + 1, root, path};
    return fact;
}

const Fact *facts_with(Checker *checker, const Fact *facts, const AstExpr *path) {
    Meaning root = root_of(checker, path);
    if (!root.binding && !root.entity) return facts;
    facts = add(checker, facts, root, path);
    for (; is_field(path); path = path->field.record) {
        if (path->kind == AST_MAYBE_FIELD) facts = add(checker, facts, root, path->field.record);
    }
    return facts;
}

const Fact *facts_in_common(Checker *checker, const Fact *first, const Fact *second) {
    const Fact *shared = first, *other = second;
    while (shared != other) {
        if (count_of(shared) > count_of(other))
            shared = shared->next;
        else
            other = other->next;
    }
    const Fact *common = shared;
    for (const Fact *fact = first; fact != shared; fact = fact->next) {
        if (holds(second, fact->root, fact->path)) common = add(checker, common, fact->root, fact->path);
    }
    return common;
}

const IrExpr *narrow(Checker *checker, const AstExpr *path, const IrExpr *value) {
    const Fact *facts = checker->task->facts;
    if (!facts || value->type->kind != TYPE_OPTIONAL || !holds(facts, root_of(checker, path), path)) return value;
    return build_narrowed(checker, value);
}

static void forget(Checker *checker, bool (*is_stale)(const Checker *, const Fact *, const AstExpr *),
                   const AstExpr *place) {
    const Fact *facts = checker->task->facts, *last_stale = NULL;
    for (const Fact *fact = facts; fact; fact = fact->next) {
        if (is_stale(checker, fact, place)) last_stale = fact;
    }
    if (!last_stale) return;
    const Fact *kept = last_stale->next;
    for (const Fact *fact = facts; fact != last_stale; fact = fact->next) {
        if (!is_stale(checker, fact, place)) kept = add(checker, kept, fact->root, fact->path);
    }
    checker->task->facts = kept;
}

static bool is_within(const Checker *checker, const Fact *fact, const AstExpr *place) {
    Meaning root = root_of(checker, place);
    const AstExpr *prefix = fact->path;
    while (!is_about(fact, root, prefix, place)) {
        if (!is_field(prefix)) return false;
        prefix = prefix->field.record;
    }
    return true;
}

static bool is_of_state(const Checker *checker, const Fact *fact, const AstExpr *place) {
    (void)checker, (void)place;
    const Binding *root = fact->root.binding;
    return root && root->is_mutable && root->value.ir->kind == IR_LOCAL && root->value.ir->local->is_state;
}

void forget_place(Checker *checker, const AstExpr *place) { forget(checker, is_within, place); }
void forget_state(Checker *checker) { forget(checker, is_of_state, NULL); }

void forget_assigned_in(Checker *checker, const AstBlock *block) {
    if (!block || !checker->task->facts) return;
    vec_each (each, block->statements) {
        const AstStatement *statement = *each;
        if (statement->place) forget_place(checker, statement->place);
        if (statement->kind == AST_STATEMENT_CALL && strcmp(statement->value->call.callee.text, "clearState") == 0)
            forget_state(checker);
        forget_assigned_in(checker, statement->body);
        forget_assigned_in(checker, statement->otherwise);
    }
}
