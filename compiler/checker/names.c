#include "compiler/checker/names.h"

#include <string.h>

#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/editor.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/streams.h"
#include "compiler/checker/substitute.h"
#include "compiler/checker/synonyms.h"

/* Suggestions cost a pass over every name, so a file with more findings than this goes without. */
enum { MOST_SUGGESTIONS = 200 };

bool is_callable(const Entity *entity) {
    return entity->ast->kind >= AST_FUNCTION && entity->ast->kind <= AST_OPERATOR;
}

Entity *find_in_library(const Checker *checker, const char *name) {
    return table_find_name(&checker->library.values, name);
}

static Entity *find_public(const Checker *checker, const char *name) {
    return name[0] == '_' ? NULL : find_in_library(checker, name);
}

static const Binding *bindings_to_search(const Checker *checker, const char *name) {
    return table_find_name(&checker->local_names, name) ? checker->scope.bindings : NULL;
}

Meaning find_value(const Checker *checker, const char *name) {
    for (const Binding *binding = bindings_to_search(checker, name); binding; binding = binding->outer) {
        if (strcmp(binding->name.text, name) == 0) return (Meaning){.binding = binding};
    }
    Entity *entity = table_find_name(&checker->scope.module->values, name);
    return (Meaning){.entity = entity ? entity : find_public(checker, name)};
}

bool looks_like_function(const Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    if (ast->kind != AST_LET || ast->is_broken) return is_callable(entity);
    return ast->type ? ast->type->kind == AST_TYPE_FUNCTION : ast->value->kind == AST_LAMBDA;
}

Meaning find_callee(const Checker *checker, const char *name) {
    for (const Binding *binding = bindings_to_search(checker, name); binding; binding = binding->outer) {
        if (binding->value.kind == VALUE_FUNCTION && strcmp(binding->name.text, name) == 0)
            return (Meaning){.binding = binding};
    }
    Entity *entity = table_find_name(&checker->scope.module->values, name);
    if (!entity || !looks_like_function(entity)) entity = find_public(checker, name);
    return entity ? (Meaning){.entity = entity} : find_value(checker, name);
}

Entity *find_alias(const Checker *checker, const char *name) {
    return table_find_name(&checker->scope.module->types, name);
}

Binding *bind_name(Checker *checker, AstName name, Value value, bool is_broken) {
    Binding *binding = DF_NEW(checker->arena, Binding);
    *binding = (Binding){.outer = checker->scope.bindings, .name = name, .value = value, .is_broken = is_broken};
    checker->scope.bindings = binding;
    if (!table_find_name(&checker->local_names, name.text))
        table_add_name(checker->arena, &checker->local_names, name.text, binding);
    note_binding(checker, binding);
    return binding;
}

static void offer_entity(df_nearest *nearest, const Entity *entity, NameUse use) {
    const char *name = entity->ast->name.text;
    if (!name || (entity->ast->kind == AST_ALIAS) != (use == USED_AS_TYPE)) return;
    if (use == USED_AS_FUNCTION && !looks_like_function(entity)) return;
    if (name[0] != '_' || !entity->module->is_library) df_nearest_offer_text(nearest, name);
}

static void offer_names(const Checker *checker, df_nearest *nearest, NameUse use) {
    for (const Binding *binding = checker->scope.bindings; binding; binding = binding->outer) {
        if (use == USED_AS_VALUE || (use == USED_AS_FUNCTION && binding->value.kind == VALUE_FUNCTION))
            df_nearest_offer_text(nearest, binding->name.text);
    }
    vec_each (entity, checker->scope.module->entities) offer_entity(nearest, *entity, use);
    vec_each (entity, checker->scope.module->imported) offer_entity(nearest, *entity, use);
    vec_each (entity, checker->library.entities) offer_entity(nearest, *entity, use);
}

static bool hint_field(Checker *checker, Diag *diag, const char *name) {
    const Binding *it = find_value(checker, "it").binding;
    if (!it || it->value.kind != VALUE_DATA || !type_find_field(it->value.ir->type, name)) return false;
    diag_hint(diag, "write `.%s` for the field of that name", field_name_as_written(checker->arena, name));
    return true;
}

static bool hint_other_file(Checker *checker, Diag *diag, const char *name, NameUse use) {
    vec_each (module, checker->modules) {
        const Entity *entity = table_find_name(use == USED_AS_TYPE ? &(*module)->types : &(*module)->values, name);
        if (!entity) continue;
        diag_note(diag, entity->ast->name.span, "another file declares it");
        diag_hint(diag,
                  "`import` gives the types, functions, aggregators, operators and constants of the file it names");
        return true;
    }
    return false;
}

/* A near name of the user's own is the better guess, but `sort` does not mean `sqrt`. */
static bool hint_synonym(const Checker *checker, Diag *diag, const df_nearest *nearest, NameUse use) {
    const char *hint = hint_for_synonym(nearest->typed, use);
    if (!hint || (nearest->best && !find_in_library(checker, nearest->best))) return false;
    diag_hint(diag, "%s", hint);
    return true;
}

void report_unknown_name(Checker *checker, AstName name, NameUse use, df_nearest nearest) {
    static const char *const WHAT[] = {"nothing", "no function", "no type"};
    if (checker->scope.module->may_lack_names) {
        checker->mistakes++;
        return;
    }
    Diag *diag = report(checker, RULE_UNKNOWN_NAME, name.span, "%s is named `%s`", WHAT[use], name.text);
    if (use == USED_AS_VALUE && hint_field(checker, diag, name.text)) return;
    if (hint_other_file(checker, diag, name.text, use)) return;
    if (checker->diags->found.count <= MOST_SUGGESTIONS) offer_names(checker, &nearest, use);
    if (hint_synonym(checker, diag, &nearest, use)) return;
    if (!diag_hint_nearest(diag, &nearest)) {
        diag_hint(diag, "declare it, or import the file that does");
        return;
    }
    const Entity *meant = use == USED_AS_VALUE ? find_value(checker, nearest.best).entity : NULL;
    if (meant) vec_push(checker->arena, &checker->mentioned, meant);
}

static void report_missing_it(Checker *checker, Span span) {
    Diag *diag = report(checker, RULE_UNKNOWN_NAME, span, "there is no `it` here, and so no row to read");
    if (checker->scope.aggregating)
        diag_hint(
            diag,
            "a row exists only in the arguments of an aggregator, such as `first(...)`; the key is added for you");
    else
        diag_hint(diag, "`it` and `.field` stand only where a function of one parameter is expected; "
                        "inside `x => ...`, write `x.field`");
}

/* Data is copied, so that it has the span of this use and locals of its own. */
static Value use_value(Checker *checker, Value value, Span span) {
    if (value.kind == VALUE_STREAM) vec_push(checker->arena, &checker->task->streams_used, value.stream);
    if (value.kind == VALUE_FUNCTION) value.closure->was_named = true;
    if (value.kind != VALUE_DATA) return value;
    IrExpr *copy = copy_expr(checker, value.ir);
    copy->span = span;
    return data_value(copy);
}

static Value use_entity(Checker *checker, Entity *entity, AstName name) {
    if (is_callable(entity)) return named_function(checker, entity, name.span);
    if (!require_entity(checker, entity, name.span)) return error_value(checker, name.span);
    if (entity->value.kind == VALUE_STREAM && entity->module != checker->root && checker->task->declaration) {
        Diag *diag = report(checker, RULE_UNKNOWN_NAME, name.span, "`%s` is a stream of an imported file", name.text);
        diag_hint(diag, "streams are not imported: declare it in the file that is run, or make it a function");
        return error_value(checker, name.span);
    }
    return use_value(checker, entity->value, name.span);
}

Value use_meaning(Checker *checker, Meaning meaning, AstName name) {
    if (meaning.entity) return use_entity(checker, meaning.entity, name);
    if (meaning.binding) {
        ((Binding *)meaning.binding)->was_read = true;
        checker->mistakes += meaning.binding->is_broken;
        return use_value(checker, meaning.binding->value, name.span);
    }
    if (strcmp(name.text, "it") == 0)
        report_missing_it(checker, name.span);
    else
        report_unknown_name(checker, name, USED_AS_VALUE, df_nearest_to_text(name.text));
    return error_value(checker, name.span);
}
