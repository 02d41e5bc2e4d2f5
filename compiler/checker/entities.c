#include "compiler/checker/entities.h"

#include <string.h>

#include "compiler/checker/aggregators.h"
#include "compiler/checker/build.h"
#include "compiler/checker/calls.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/functions.h"
#include "compiler/checker/inference.h"
#include "compiler/checker/names.h"
#include "compiler/checker/resolve.h"
#include "compiler/checker/streams.h"
#include "compiler/checker/tests.h"
#include "compiler/checker/user_operators.h"

enum { LONGEST_LOOP_SHOWN = 12 };

Entered enter_expansion(Checker *checker, const Entity *entity, const Type **type_arguments, Span use) {
    Entered entered = {checker->scope, checker->task->is_expanding};
    Expansion *expansion = DF_NEW(checker->arena, Expansion);
    *expansion = (Expansion){.entity = entity, .type_arguments = type_arguments, .use = use};
    if (use.file) expansion->outer = checker->scope.expansion;
    if (use.file && (entity->module->is_library || entity->ast->generics.count))
        expansion->blamed = blamed_span(checker, use);
    checker->scope = (Scope){.module = entity->module, .expansion = expansion};
    checker->task->is_expanding |= use.file && !entity->module->is_library;
    return entered;
}

void leave_expansion(Checker *checker, Entered entered) {
    checker->scope = entered.scope;
    checker->task->is_expanding = entered.was_expanding;
}

/* Params and constants. */

static void define_global(Checker *checker, Entity *entity, IrGlobal global) {
    global.name = entity->ast->name.text;
    global.span = entity->ast->name.span;
    global.documentation = entity->ast->documentation;
    entity->value = data_value(build_global(checker, new_global(checker, global), global.span));
}

/* The NAME of `env("NAME")`, or NULL for any other default. */
static const char *environment_name(const Checker *checker, const AstExpr *value) {
    if (!value || value->kind != AST_CALL || value->call.arguments.count != 1) return NULL;
    const AstExpr *name = value->call.arguments.items[0].value;
    bool is_env = find_callee(checker, value->call.callee.text).entity == find_in_library(checker, "env");
    return is_env && name->kind == AST_STRING && name->text.size ? name->text.data : NULL;
}

static void define_param(Checker *checker, Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    IrGlobal global = {.type = resolve_data_type(checker, ast->type), .is_param = true};
    global.environment = environment_name(checker, ast->value);
    if (ast->value && !global.environment) global.value = check_data_as(checker, ast->value, global.type);
    define_global(checker, entity, global);
}

static void define_let(Checker *checker, Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    Value value = check_initializer(checker, ast->value, ast->type ? resolve_type(checker, ast->type) : NULL);
    if (value.kind == VALUE_SINK) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, ast->name.span, "`%s` ends in a connector, so it is a sink",
                            ast->name.text);
        diag_hint(diag, "write `sink %s = ...`", ast->name.text);
        checker->graph->has_broken_sink = true;
        value = error_value(checker, ast->name.span);
    }
    entity->value = value;
    if (value.kind == VALUE_DATA) define_global(checker, entity, (IrGlobal){.type = value.ir->type, .value = value.ir});
}

/* Sources, sinks and the job. */

static bool is_declared_source(const Checker *checker, Value value) {
    if (value.kind != VALUE_STREAM) return false;
    const Node *node = &value.stream->node;
    if (node->kind == NODE_EVENT_TIME) node = node->inputs.items[0];
    return node->kind == NODE_SOURCE && node->declaration == checker->task->declaration;
}

static void define_source(Checker *checker, Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    const Type *row = checker->task->source_row = resolve_data_type(checker, ast->type);

    entity->value = check_expr(checker, ast->value, NULL);
    if (is_declared_source(checker, entity->value)) return;
    if (!task_is_broken(checker)) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, ast->value->span,
                            "a source is a connector, which only `eventTime` and `parallelism` may follow");
        diag_hint(diag, "start with one such as `fromFile(...)`, and put other operators in a `let`");
    }
    entity->value = broken_source(checker, row);
}

static void define_sink(Checker *checker, Entity *entity) {
    const AstExpr *expr = entity->ast->value;
    entity->value = check_expr(checker, expr, NULL);
    if (entity->value.kind == VALUE_SINK && entity->value.stream->node.declaration == checker->task->declaration)
        return;
    if (!value_is_error(entity->value)) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, expr->span, "a sink ends in a connector, but this is %s",
                            describe_value(checker, entity->value));
        diag_hint(diag, "end it with one, such as `|> print()` or `|> toFile(path, csv())`");
    }
    entity->value = error_value(checker, expr->span);
}

static void define_job(Checker *checker, const Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    Span keyword = {ast->span.file, ast->span.start, ast->span.start + sizeof "job" - 1};
    vec_each (other, entity->module->entities) {
        if (*other == entity) break;
        if ((*other)->ast->kind != AST_JOB) continue;
        report_duplicate(checker, "a declaration", (AstName){"job", keyword}, (*other)->ast->span);
        return;
    }
    vec_each (entry, ast->value->entries) {
        if (entry->name.text) continue;
        diag_hint(report(checker, RULE_SYNTAX, entry->value->span, "the settings of a job cannot be spread"),
                  "name each one");
        return;
    }
    Call call = {.callee = find_in_library(checker, "_job"),
                 .span = keyword,
                 .actuals = actuals_of(checker, ast->value->entries)};
    if (!bind_call(checker, &call) || call_is_broken(checker, &call) || entity->module != checker->root) return;
    checker->graph->job = builtin_of(checker, &call, false);
    checker->graph->job.name = "job";
}

/* What has a signature. */

static void check_defaults(Checker *checker, const Entity *entity) {
    for (size_t i = 0; i < entity->ast->parameters.count; i++) {
        const AstParameter *parameter = &entity->ast->parameters.items[i];
        const Type *type = entity->signature.parameters[i];
        if (parameter->is_const && entity->ast->kind != AST_AGGREGATOR) {
            Diag *diag =
                report(checker, RULE_SYNTAX, parameter->name.span, "only an aggregator has `const` parameters");
            diag_hint(diag, "remove `const`");
        }
        if (!parameter->default_value) continue;
        if (type_has(type, TRAIT_HAS_VARIABLE) || !type_is_data(type))
            check_for_findings(checker, parameter->default_value);
        else
            check_as(checker, parameter->default_value, type);
    }
}

static void define_generic(Checker *checker, Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    entity->signature.variables = DF_NEW_ARRAY(checker->arena, const Type *, ast->generics.count);
    enter_expansion(checker, entity, entity->signature.variables, (Span){0});
    resolve_signature(checker, entity);
    if (!entity->module->is_library) check_defaults(checker, entity);
    if (ast->kind == AST_ALIAS) {
        entity->type = resolve_type(checker, ast->type);
        if (!ast->generics.count) type_set_alias(entity->type, ast->name.text);
    } else if (ast->kind == AST_AGGREGATOR) {
        define_aggregator(checker, entity);
    } else if (ast->kind == AST_OPERATOR) {
        define_operator(checker, entity);
    } else {
        define_function(checker, entity);
    }
}

/* On demand. */

static void define(Checker *checker, Entity *entity) {
    switch (entity->ast->kind) {
    case AST_PARAM: define_param(checker, entity); break;
    case AST_LET: define_let(checker, entity); break;
    case AST_SOURCE: define_source(checker, entity); break;
    case AST_SINK: define_sink(checker, entity); break;
    case AST_JOB: define_job(checker, entity); break;
    case AST_TEST: define_test(checker, entity); break;
    case AST_IMPORT:
    case AST_UNKNOWN: break;
    default: define_generic(checker, entity);
    }
}

static const Declaration *declaration_of(Checker *checker, const Entity *entity) {
    AstDeclarationKind kind = entity->ast->kind;
    if (entity->module != checker->root || (kind != AST_LET && kind != AST_SOURCE && kind != AST_SINK)) return NULL;
    Declaration *declaration = DF_NEW(checker->arena, Declaration);
    *declaration = (Declaration){entity->ast->name.text, entity->ast->name.span};
    return declaration;
}

static void check_entity(Checker *checker, Entity *entity) {
    Scope scope = checker->scope;
    Task task = {.outer = checker->task,
                 .entity = entity,
                 .mistakes = checker->mistakes,
                 .declaration = declaration_of(checker, entity)};
    checker->task = &task;
    checker->scope = (Scope){.module = entity->module};
    entity->progress = BEING_CHECKED;
    define(checker, entity);
    entity->progress = CHECKED;
    checker->scope = scope;
    checker->task = task.outer;

    entity->is_broken = checker->mistakes != task.mistakes;
    if (!entity->is_broken) return;
    vec_each (stream, task.streams_used) (*stream)->node.feeds_broken = true;
}

static void report_loop(Checker *checker, const Entity *entity, Span use) {
    const char *name = entity->ast->name.text, *loop = name;
    size_t length = 0;
    const Entity *last = NULL;
    for (const Task *task = checker->task; last != entity; task = task->outer) {
        if (task->entity == last) continue;
        last = task->entity;
        if (++length <= LONGEST_LOOP_SHOWN || last == entity)
            loop = df_arena_printf(checker->arena, "%s -> %s", last->ast->name.text, loop);
        else if (length == LONGEST_LOOP_SHOWN + 1)
            loop = df_arena_printf(checker->arena, "... -> %s", loop);
    }
    if (entity->ast->kind == AST_ALIAS) {
        Diag *diag = report(checker, RULE_RECURSION, use, "type `%s` contains itself: %s", name, loop);
        diag_hint(diag, "refer to the inner value by an id, or hold it as `json`");
    } else if (looks_like_function(entity)) {
        Diag *diag = report(checker, RULE_RECURSION, use, "`%s` calls itself: %s", name, loop);
        diag_hint(diag, "repeat with `for`, as in `for i in range(0, n) { ... }`");
    } else {
        Diag *diag = report(checker, RULE_CYCLE, use, "`%s` depends on itself: %s", name, loop);
        diag_hint(diag, "rows flow one way: break the loop, or keep what must come back in an operator's state");
    }
}

bool require_entity(Checker *checker, Entity *entity, Span use) {
    if (entity->ast->is_broken || (entity->progress == BEING_CHECKED && entity->is_broken)) {
        checker->mistakes++;
        return false;
    }
    if (entity->progress == BEING_CHECKED) {
        report_loop(checker, entity, use);
        entity->is_broken = true;
        return false;
    }
    if (entity->progress == UNCHECKED) check_entity(checker, entity);
    checker->mistakes += entity->is_broken;
    return true;
}
