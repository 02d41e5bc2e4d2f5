#include "compiler/checker/substitute.h"

#include "compiler/checker/build.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/limits.h"
#include "compiler/checker/names.h"

static bool binds_local(const IrExpr *expr) {
    return expr->kind == IR_LET || (expr->kind >= IR_EACH_MAP && expr->kind <= IR_EACH_SORT_BY);
}

typedef struct Reader {
    df_arena scratch;
    Table visible; /* By local. */
} Reader;

static void declare(Reader *reader, const IrLocal *local) {
    if (!table_find(&reader->visible, &local->id, sizeof local->id))
        table_add(&reader->scratch, &reader->visible, &local->id, sizeof local->id, (void *)local);
}

static bool expr_is_closed(Reader *reader, const IrExpr *expr);

static bool statements_are_closed(Reader *reader, IrStatements statements) {
    vec_each (each, statements) {
        const IrStatement *statement = *each;
        if (statement->local) declare(reader, statement->local);
        if (statement->place && !expr_is_closed(reader, statement->place)) return false;
        if (statement->value && !expr_is_closed(reader, statement->value)) return false;
        if (!statements_are_closed(reader, statement->body)) return false;
        if (!statements_are_closed(reader, statement->otherwise)) return false;
    }
    return true;
}

static bool expr_is_closed(Reader *reader, const IrExpr *expr) {
    if (expr->kind == IR_LOCAL) return table_find(&reader->visible, &expr->local->id, sizeof expr->local->id);
    if (expr->kind == IR_ROW_TIME || expr->kind == IR_ROW_POSITION) return false;
    if (expr->kind == IR_BLOCK) return statements_are_closed(reader, expr->statements);
    if (binds_local(expr)) declare(reader, expr->local);
    vec_each (operand, expr->operands) {
        if (!expr_is_closed(reader, *operand)) return false;
    }
    return true;
}

bool reads_only(const IrExpr *expr, IrLocals allowed) {
    Reader reader = {0};
    vec_each (local, allowed) declare(&reader, *local);
    bool is_closed = expr_is_closed(&reader, expr);
    df_arena_free(&reader.scratch);
    return is_closed;
}

typedef struct Copier {
    Checker *checker;
    Table replacements; /* From a local to an expression. */
} Copier;

static void replace(Copier *copier, const IrLocal *local, const IrExpr *value) {
    table_add(copier->checker->arena, &copier->replacements, &local->id, sizeof local->id, (void *)value);
}

static const IrLocal *renew(Copier *copier, const IrLocal *local, Span span) {
    IrLocal *fresh = new_local(copier->checker, local->name, local->type);
    fresh->is_mutable = local->is_mutable;
    replace(copier, local, build_local(copier->checker, fresh, span));
    return fresh;
}

static IrExpr *copy(Copier *copier, const IrExpr *expr);

static IrStatements copy_statements(Copier *copier, IrStatements statements) {
    IrStatements copies = {0};
    vec_each (each, statements) {
        IrStatement *statement = DF_NEW(copier->checker->arena, IrStatement);
        *statement = **each;
        if (statement->local) statement->local = renew(copier, statement->local, statement->span);
        if (statement->place) statement->place = copy(copier, statement->place);
        if (statement->value) statement->value = copy(copier, statement->value);
        statement->body = copy_statements(copier, statement->body);
        statement->otherwise = copy_statements(copier, statement->otherwise);
        vec_push(copier->checker->arena, &copies, statement);
    }
    return copies;
}

static IrExpr *copy(Copier *copier, const IrExpr *expr) {
    Checker *checker = copier->checker;
    if (expr->kind == IR_LOCAL) {
        const IrExpr *replacement = table_find(&copier->replacements, &expr->local->id, sizeof expr->local->id);
        if (replacement) return copy_expr(checker, replacement);
    }
    if (checker->task->is_expanding && expr->operands.count && !spend_nodes(checker, 1, expr->span))
        return build_leaf(checker, IR_FAULT, expr->type, expr->span);

    IrExpr *made = build(checker, expr->kind, expr->type, expr->span, expr->operands.count, expr->operands.items);
    IrExprs operands = made->operands;
    *made = *expr;
    made->operands = operands;
    if (binds_local(expr)) made->local = renew(copier, expr->local, expr->span);
    if (expr->kind == IR_BLOCK) made->statements = copy_statements(copier, expr->statements);
    vec_each (operand, operands) *operand = copy(copier, *operand);
    return made;
}

IrExpr *substitute(Checker *checker, const IrExpr *expr, IrLocals locals, const IrExpr *const *values) {
    Copier copier = {.checker = checker};
    for (size_t i = 0; i < locals.count; i++) replace(&copier, locals.items[i], values[i]);
    return copy(&copier, expr);
}

static const IrExpr *hoist(Checker *checker, const char *name, const IrExpr *value) {
    const IrExpr *inner = value->kind == IR_SOME ? value->operands.items[0] : value;
    bool is_simple = inner->kind == IR_CONSTANT || inner->kind == IR_NULL || inner->kind == IR_GLOBAL;
    if (is_simple || !checker->task->declaration || checker->task->is_trial || !is_fixed(value)) return value;
    IrGlobal global = {.name = name, .type = value->type, .span = value->span, .value = value};
    return build_global(checker, new_global(checker, global), value->span);
}

Binding *bind_staged(Checker *checker, AstName name, Value value) {
    if (value.kind == VALUE_DATA) value.ir = hoist(checker, name.text, value.ir);
    return bind_name(checker, name, value, task_is_broken(checker));
}
