#include "compiler/checker/closures.h"

#include "compiler/base/limits.h"
#include "compiler/checker/aggregators.h"
#include "compiler/checker/build.h"
#include "compiler/checker/calls.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/names.h"
#include "compiler/checker/substitute.h"

static Value function_value(Checker *checker, Closure closure) {
    Closure *made = DF_NEW(checker->arena, Closure);
    *made = closure;
    made->scope = checker->scope;
    return (Value){VALUE_FUNCTION, .closure = made};
}

Value lambda_function(Checker *checker, const AstExpr *lambda) {
    Table seen = {0};
    vec_each (name, lambda->lambda.parameters) is_new_name(checker, &seen, "a parameter", name);
    return function_value(checker, (Closure){.kind = CLOSURE_LAMBDA, .span = lambda->span, .syntax = lambda});
}

Value shorthand_function(Checker *checker, const AstExpr *body) {
    return function_value(checker, (Closure){.kind = CLOSURE_SHORTHAND, .span = body->span, .syntax = body});
}

Value named_function(Checker *checker, Entity *entity, Span span) {
    return function_value(checker, (Closure){.kind = CLOSURE_NAMED, .span = span, .entity = entity});
}

Value typed_function(Checker *checker, Closure *inner, const Type *type, Span span) {
    return function_value(checker, (Closure){.kind = CLOSURE_TYPED, .span = span, .inner = inner, .type = type});
}

Value placeholder_value(Checker *checker, const Type *type, Span span) {
    if (type->kind == TYPE_FUNCTION) return typed_function(checker, NULL, type, span);
    return type_is_data(type) ? data_value(build_placeholder(checker, type, span)) : error_value(checker, span);
}

typedef struct Application {
    size_t count;
    const Value *arguments;
    const Type *expected;
    Span span;
} Application;

static bool takes_that_many(Checker *checker, size_t parameters, size_t arguments, Span span) {
    if (parameters == arguments) return true;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, span, "this function has %zu parameter%s, but is given %zu",
                        parameters, parameters == 1 ? "" : "s", arguments);
    diag_hint(diag, arguments == 1 ? "write it as `x => ...`" : "write it as `(a, b) => ...`, with a name for each");
    return false;
}

/* Data is computed once into `lets`, or without them is written into each use. */
static Value check_body(Checker *checker, const Closure *closure, const Application *application, Lets *lets) {
    bool is_lambda = closure->kind == CLOSURE_LAMBDA;
    const Declaration *declaration = checker->task->declaration;
    Value first = {0};
    checker->scope = closure->scope;
    for (size_t i = 0; i < application->count; i++) {
        AstName name = is_lambda ? closure->syntax->lambda.parameters.items[i] : (AstName){"it", closure->span};
        Value value = application->arguments[i];
        if (value.kind == VALUE_DATA) value.ir = settle(checker, value.ir);
        if (value.kind == VALUE_DATA && lets) value.ir = lets_add(checker, lets, name.text, value.ir);
        const Binding *binding = lets ? bind_name(checker, name, value, false) : bind_staged(checker, name, value);
        if (i == 0) first = binding->value;
    }
    if (lets && lets->count) checker->task->declaration = NULL;
    const Type *expected = application->expected;
    Value result = check_expr(checker, is_lambda ? closure->syntax->lambda.body : closure->syntax, expected);
    /* What names a function is that function, and no body. */
    if (!is_lambda && result.kind == VALUE_FUNCTION && !(expected && expected->kind == TYPE_FUNCTION))
        result = apply(checker, result.closure, 1, &first, expected, closure->span);
    checker->task->declaration = declaration;
    return result;
}

static Value apply_written(Checker *checker, Closure *closure, const Application *application) {
    size_t parameters = closure->kind == CLOSURE_LAMBDA ? closure->syntax->lambda.parameters.count : 1;
    if (!takes_that_many(checker, parameters, application->count, closure->span))
        return error_value(checker, closure->span);
    Lets lets = {0};
    Value result = check_body(checker, closure, application, &lets);
    if (result.kind == VALUE_DATA) return data_value(lets_around(&lets, result.ir));
    return lets.count ? check_body(checker, closure, application, NULL) : result;
}

static Value apply_typed(Checker *checker, const Closure *closure, const Application *application) {
    const Type *type = closure->type;
    if (!takes_that_many(checker, type->field_count, application->count, application->span))
        return error_value(checker, application->span);
    Value *arguments = DF_NEW_ARRAY(checker->arena, Value, application->count);
    for (size_t i = 0; i < application->count; i++)
        arguments[i] = conform(checker, application->arguments[i], type->fields[i].type, application->span);
    if (!closure->inner) return placeholder_value(checker, type->item, application->span);

    Value result = apply(checker, closure->inner, application->count, arguments, type->item, application->span);
    checker->scope = closure->scope;
    return conform(checker, result, type->item, closure->span);
}

static Value apply_named(Checker *checker, const Closure *closure, const Application *application) {
    Actuals actuals = {0};
    for (size_t i = 0; i < application->count; i++) {
        Value value = application->arguments[i];
        if (value.kind == VALUE_DATA) {
            IrExpr *here = copy_expr(checker, value.ir);
            here->span = closure->span;
            value.ir = here;
        }
        vec_push(checker->arena, &actuals, (Actual){.span = closure->span, .value = value, .is_checked = true});
    }
    checker->scope = closure->scope;
    return call_entity(checker, (Call){.callee = closure->entity,
                                       .span = closure->span,
                                       .actuals = actuals,
                                       .expected = application->expected});
}

/* A lambda may be applied inside itself, as in `call(x => call(f, x), 1)`, so only the depth tells of recursion. */
static bool is_recursive(Checker *checker, Closure *closure) {
    if (closure->is_recursive) {
        checker->mistakes++;
    } else if (closure->kind == CLOSURE_LAMBDA && closure->depth > LIMIT_NESTING) {
        diag_hint(report(checker, RULE_RECURSION, closure->span, "this function calls itself"),
                  "repeat with `for`, as in `for i in range(0, n) { ... }`");
        closure->is_recursive = true;
    }
    return closure->is_recursive;
}

Value apply(Checker *checker, Closure *closure, size_t count, const Value *arguments, const Type *expected, Span span) {
    if (is_recursive(checker, closure)) return error_value(checker, span);
    Application application = {count, arguments, expected, span};
    Scope scope = checker->scope;
    bool was_expanding = checker->task->is_expanding;
    checker->task->is_expanding |= closure->was_applied;
    closure->was_applied = true;
    closure->depth++;
    Value result = closure->kind == CLOSURE_TYPED   ? apply_typed(checker, closure, &application)
                   : closure->kind == CLOSURE_NAMED ? apply_named(checker, closure, &application)
                                                    : apply_written(checker, closure, &application);
    closure->depth--;
    checker->task->is_expanding = was_expanding;
    checker->scope = scope;
    return result;
}

IrLambda apply_loosely(Checker *checker, Closure *closure, const Type *item, const Type *result) {
    const char *name = closure->kind == CLOSURE_LAMBDA ? closure->syntax->lambda.parameters.items[0].text : "it";
    const IrLocal *parameter = new_local(checker, name, item);
    Value argument = data_value(build_local(checker, parameter, closure->span));
    const Declaration *declaration = checker->task->declaration;
    checker->task->declaration = NULL;
    Value value = apply(checker, closure, 1, &argument, result, closure->span);
    checker->task->declaration = declaration;
    return (IrLambda){parameter, require_data(checker, value, closure->span)};
}

IrLambda apply_to_each(Checker *checker, Closure *closure, const Type *item, const Type *result) {
    IrLambda lambda = apply_loosely(checker, closure, item, result);
    lambda.body = result ? convert(checker, lambda.body, result) : settle(checker, lambda.body);
    return lambda;
}

static Value try_with(Checker *checker, Closure *closure, size_t count, const Value *arguments, const Type *expected) {
    bool was_trial = checker->task->is_trial;
    checker->task->is_trial = true;
    Value result = apply(checker, closure, count, arguments, expected, closure->span);
    checker->task->is_trial = was_trial;
    return result;
}

Value apply_in_trial(Checker *checker, Closure *closure, const Type *type, const Type *expected) {
    Value *arguments = DF_NEW_ARRAY(checker->arena, Value, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        arguments[i] = placeholder_value(checker, type->fields[i].type, closure->span);
    return try_with(checker, closure, type->field_count, arguments, expected);
}

/* In a trial, where `it` and aggregators fit everything. */
static Value check_unplaced(Checker *checker, const AstExpr *expr) {
    Scope scope = checker->scope;
    bool was_trial = checker->task->is_trial;
    checker->task->is_trial = true;
    bind_name(checker, (AstName){"it", expr->span}, error_value(checker, expr->span), false);
    checker->scope.aggregating = start_aggregating(checker, scalar(checker, TYPE_ERROR));
    Value value = check_expr(checker, expr, NULL);
    if (value.kind == VALUE_FUNCTION && expr->kind == AST_LAMBDA) check_closure_for_findings(checker, value.closure);
    checker->task->is_trial = was_trial;
    checker->scope = scope;
    return value;
}

static const Type *parameters_of_named(Checker *checker, const Closure *named) {
    Entity *entity = named->entity;
    if (entity->next_overload || entity->ast->generics.count || !require_entity(checker, entity, named->span))
        return NULL;
    size_t count = entity->ast->parameters.count;
    Field *fields = DF_NEW_ARRAY(checker->arena, Field, count);
    for (size_t i = 0; i < count; i++) fields[i] = (Field){"", entity->signature.parameters[i]};
    Type shape = {.kind = TYPE_FUNCTION, .fields = fields, .field_count = count, .item = unit_type(checker)};
    return type_intern(checker->types, shape);
}

const Type *stated_parameters(Checker *checker, Closure *closure) {
    if (closure->kind == CLOSURE_SHORTHAND) {
        Scope scope = checker->scope;
        checker->scope = closure->scope;
        Value value = check_unplaced(checker, closure->syntax);
        checker->scope = scope;
        if (value.kind != VALUE_FUNCTION) return NULL;
        closure = value.closure;
    }
    return closure->kind == CLOSURE_NAMED ? parameters_of_named(checker, closure) : closure->type;
}

void try_function(Checker *checker, Closure *typed) { apply_in_trial(checker, typed, typed->type, NULL); }

void check_closure_for_findings(Checker *checker, Closure *closure) {
    while (closure && closure->kind == CLOSURE_TYPED) closure = closure->inner;
    if (!closure || closure->was_applied || closure->kind == CLOSURE_NAMED) return;
    closure->was_applied = true;
    Scope scope = checker->scope;
    checker->scope = closure->scope;
    if (closure->kind == CLOSURE_LAMBDA) {
        vec_each (name, closure->syntax->lambda.parameters)
            bind_name(checker, *name, error_value(checker, name->span), false);
    }
    check_for_findings(checker, closure->kind == CLOSURE_LAMBDA ? closure->syntax->lambda.body : closure->syntax);
    checker->scope = scope;
}

void check_for_findings(Checker *checker, const AstExpr *expr) { check_unplaced(checker, expr); }
