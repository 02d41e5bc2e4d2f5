#include "compiler/checker/aggregators.h"

#include <string.h>

#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/functions.h"
#include "compiler/checker/names.h"
#include "compiler/checker/resolve.h"
#include "compiler/checker/substitute.h"

Aggregating *start_aggregating(Checker *checker, const Type *row) {
    Aggregating *aggregating = DF_NEW(checker->arena, Aggregating);
    aggregating->aggregation.row = new_local(checker, "it", row);
    return aggregating;
}

/* Bodies. All of these work in the aggregator's expansion, with its `const` parameters bound. */

static void declare_state(Checker *checker, const AstDeclaration *ast, AggregatorCall *made) {
    RecordBuilder initial = {0};
    vec_each (member, ast->members) {
        if (member->kind == AST_MEMBER_STATE)
            record_set(checker, &initial, member->name.text, check_initial_state(checker, member));
    }
    made->initial = record_finish(checker, &initial, ast->name.span);
    const Type *type = made->initial->type;
    IrLocal *state = new_local(checker, "state", type);
    state->is_mutable = state->is_state = true;
    made->state = state;
    made->other = new_local(checker, "other", type);
    vec_each (member, ast->members) {
        if (member->kind != AST_MEMBER_STATE) continue;
        const IrExpr *whole = build_local(checker, state, member->name.span);
        bind_state(checker, member,
                   build_field(checker, whole, type_find_field(type, member->name.text), member->name.span));
    }
}

static void check_row_handlers(Checker *checker, const Entity *entity, AggregatorCall *made) {
    const Binding *bindings = checker->scope.bindings;
    for (size_t i = 0; i < entity->ast->parameters.count; i++) {
        const AstParameter *parameter = &entity->ast->parameters.items[i];
        if (parameter->is_const) continue;
        const Type *type =
            instantiate_type(checker, entity->signature.parameters[i], checker->scope.expansion->type_arguments);
        const IrLocal *local =
            new_local(checker, parameter->name.text, type_is_data(type) ? type : scalar(checker, TYPE_ERROR));
        vec_push(checker->arena, &made->parameters, local);
        bind_name(checker, parameter->name, data_value(build_local(checker, local, parameter->name.span)), false);
    }
    made->add =
        check_handler(checker, find_member(entity->ast, AST_MEMBER_HANDLER, "add"), NULL, &(Handler){.adding = made});
    made->remove = check_handler(checker, find_member(entity->ast, AST_MEMBER_HANDLER, "remove"), NULL, &(Handler){0});
    checker->scope.bindings = bindings;
}

static void check_results(Checker *checker, const Entity *entity, AggregatorCall *made, const Binding *constants,
                          bool skips) {
    const AstMember *result = find_member(entity->ast, AST_MEMBER_RESULT, NULL);
    const AstMember *empty = find_member(entity->ast, AST_MEMBER_EMPTY, NULL);
    const Type *type = instantiate_type(checker, entity->signature.result, checker->scope.expansion->type_arguments);
    if (type && !type_is_data(type)) type = scalar(checker, TYPE_ERROR);
    made->result = result ? check_loose(checker, result->value, type) : build_error(checker, entity->ast->span);
    checker->scope.bindings = constants;
    made->empty = empty ? check_loose(checker, empty->value, type) : NULL;
    if (!type && empty)
        type = require_common_type(checker, made->result->type, made->empty->type, "`result` and `empty`",
                                   made->empty->span);

    made->result = settle(checker, type ? convert(checker, made->result, type) : made->result);
    if (skips && !empty) {
        made->result = build_optional(checker, made->result);
        made->empty = build_leaf(checker, IR_NULL, made->result->type, made->span);
    }
    if (made->empty) made->empty = convert(checker, made->empty, made->result->type);
    /* A group has at least one row, so with none skipped there is nothing to keep track of. */
    if (!skips) made->empty = NULL;
    made->value = new_local(checker, made->name, made->result->type);
}

static void check_bodies(Checker *checker, const Entity *entity, AggregatorCall *made, bool skips) {
    const Binding *constants = checker->scope.bindings;
    declare_state(checker, entity->ast, made);
    check_row_handlers(checker, entity, made);
    const IrExpr *other = build_local(checker, made->other, entity->ast->name.span);
    made->merge = check_handler(checker, find_member(entity->ast, AST_MEMBER_HANDLER, "merge"), other, &(Handler){0});
    check_results(checker, entity, made, constants, skips);
}

/* Definitions. */

static void require_member(Checker *checker, const AstDeclaration *ast, AstMemberKind kind, const char *name,
                           const char *form) {
    if (find_member(ast, kind, name)) return;
    Diag *diag = report(checker, RULE_SYNTAX, ast->name.span, "aggregator `%s` has no `%s`", ast->name.text, form);
    diag_hint(diag, "an aggregator needs `on add { }`, `on merge(other) { }` and `result`");
}

HandlerShapes aggregator_handlers(void) {
    static HandlerShape shapes[] = {{"add", false}, {"merge", true}, {"remove", false}};
    return (HandlerShapes){.items = shapes, .count = DF_COUNT(shapes)};
}

static void check_form(Checker *checker, const Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    size_t mistakes = checker->mistakes;
    check_members(checker, ast, aggregator_handlers());
    if (checker->mistakes == mistakes) require_member(checker, ast, AST_MEMBER_HANDLER, "add", "on add");
    if (checker->mistakes == mistakes) require_member(checker, ast, AST_MEMBER_HANDLER, "merge", "on merge");
    if (checker->mistakes == mistakes) require_member(checker, ast, AST_MEMBER_RESULT, NULL, "result");
    vec_each (member, ast->members) {
        if (!member->ttl) continue;
        Diag *diag =
            report(checker, RULE_SYNTAX, member->ttl->span, "the state of an aggregator has no `ttl` of its own");
        diag_hint(diag, "give `ttl:` to the `aggregate` or `running` that calls it");
    }
    vec_each (parameter, ast->parameters) {
        if (!type_is_data(entity->signature.parameters[parameter - ast->parameters.items]) && !parameter->is_const)
            resolve_data_type(checker, parameter->type);
        if (strcmp(parameter->name.text, "where") == 0)
            report_duplicate(checker, "a parameter of every aggregator", parameter->name, (Span){0});
    }
    if (ast->type && !type_is_data(entity->signature.result)) resolve_data_type(checker, ast->type);
}

void define_aggregator(Checker *checker, const Entity *entity) {
    if (entity->module->is_library) return;
    checker->task->is_trial = true;
    check_form(checker, entity);
    for (size_t i = 0; i < entity->ast->parameters.count; i++) {
        const AstParameter *parameter = &entity->ast->parameters.items[i];
        if (!parameter->is_const) continue;
        bind_name(checker, parameter->name,
                  placeholder_value(checker, entity->signature.parameters[i], parameter->name.span), false);
    }
    check_bodies(checker, entity, &(AggregatorCall){.name = entity->ast->name.text, .span = entity->ast->name.span},
                 false);
}

/* Calls. */

/* Takes the first `where:` out of the call's arguments, and checks it. */
static const IrExpr *take_where(Checker *checker, Call *call) {
    const IrExpr *where = NULL;
    size_t kept = 0;
    vec_each (actual, call->actuals) {
        if (!where && actual->name.text && strcmp(actual->name.text, "where") == 0)
            where = check_condition(checker, actual->syntax).ir;
        else
            call->actuals.items[kept++] = *actual;
    }
    call->actuals.count = kept;
    return where;
}

static void require_per_row(Checker *checker, const IrExpr *argument, const IrLocal *row) {
    if (checker->task->is_trial || reads_only(argument, (IrLocals){&row, 1, 1})) return;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, argument->span,
                        "an aggregator's argument may read only the row and constants");
    diag_hint(diag, "call the aggregator outside the lambda, and use its result there");
}

static void require_constant(Checker *checker, const Call *call, size_t i) {
    if (checker->task->is_trial) return;
    Value value = call->arguments[i].value;
    bool is_function = value.kind == VALUE_FUNCTION;
    if (is_function) value = apply_in_trial(checker, value.closure, value.closure->type, NULL);
    if (value.kind != VALUE_DATA || is_fixed(value.ir)) return;
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->arguments[i].span, "`%s` must be the same for all rows",
                        call_parameter(call, i)->name.text);
    diag_hint(diag, is_function ? "let it read only its own parameters, constants and params"
                                : "give a literal, a constant or a param");
}

/* True if a row can be skipped. */
static bool take_arguments(Checker *checker, const Call *call, const IrLocal *row, AggregatorCall *made) {
    bool skips = made->where;
    if (made->where) require_per_row(checker, made->where, row);
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call_parameter(call, i)->is_const) {
            require_constant(checker, call, i);
            continue;
        }
        const IrExpr *argument = call->arguments[i].value.ir;
        require_per_row(checker, argument, row);
        skips |= argument->type->kind == TYPE_OPTIONAL && call->callee->signature.parameters[i]->kind != TYPE_OPTIONAL;
        vec_push(checker->arena, &made->arguments, argument);
    }
    return skips;
}

static Value instantiate(Checker *checker, const Call *call, Aggregation *aggregation, const IrExpr *where) {
    AggregatorCall made = {.name = callee_name(call),
                           .is_library = call->callee->module->is_library,
                           .span = blamed_span(checker, call->span),
                           .where = where};
    bool skips = take_arguments(checker, call, aggregation->row, &made);
    Entered entered = enter_expansion(checker, call->callee, call->type_arguments, call->span);
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call_parameter(call, i)->is_const)
            bind_staged(checker, call_parameter(call, i)->name, call->arguments[i].value);
    }
    check_bodies(checker, call->callee, &made, skips);
    leave_expansion(checker, entered);
    if (!checker->task->is_trial) vec_push(checker->arena, &aggregation->calls, made);
    return data_value(build_local(checker, made.value, call->span));
}

Value call_aggregator(Checker *checker, Call *call) {
    Scope scope = checker->scope;
    if (!scope.aggregating) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->span, "`%s` is an aggregator, and cannot be called here",
                            callee_name(call));
        bool is_extreme = strcmp(callee_name(call), "min") == 0 || strcmp(callee_name(call), "max") == 0;
        diag_hint(diag, "aggregators stand in the record of `aggregate` or `running`, and not inside each other%s",
                  is_extreme ? "; `least` and `greatest` compare values" : "");
        return abandon_call(checker, call);
    }
    Aggregation *aggregation = &scope.aggregating->aggregation;
    bind_name(checker, (AstName){"it", call->span}, data_value(build_local(checker, aggregation->row, call->span)),
              false);
    checker->scope.aggregating = NULL;
    /* The arguments are computed for every row, whatever guards the call. */
    const struct Fact *facts = checker->task->facts;
    checker->task->facts = NULL;
    const IrExpr *where = take_where(checker, call);
    bool is_bound = bind_call(checker, call);
    checker->task->facts = facts;
    checker->scope = scope;
    return is_bound && can_expand(call) ? instantiate(checker, call, aggregation, where)
                                        : error_value(checker, call->span);
}
