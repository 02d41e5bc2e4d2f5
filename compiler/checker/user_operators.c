#include "compiler/checker/user_operators.h"

#include <assert.h>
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
#include "compiler/checker/streams.h"
#include "compiler/checker/substitute.h"

static const Type *first_input(const Entity *entity) {
    for (size_t i = 0; i < entity->ast->parameters.count; i++) {
        if (type_is_stream(entity->signature.parameters[i])) return entity->signature.parameters[i];
    }
    return NULL;
}

/* Bodies. All of these work in the operator's expansion, with the parameters that are not streams bound. */

static const Type *in_expansion(Checker *checker, const Type *type) {
    return instantiate_type(checker, type, checker->scope.expansion->type_arguments);
}

static const IrExpr *check_ttl(Checker *checker, const AstExpr *syntax) {
    Call call = {.callee = find_in_library(checker, "_state"), .span = syntax->span};
    vec_push(checker->arena, &call.actuals, (Actual){.span = syntax->span, .syntax = syntax});
    return bind_call(checker, &call) ? call.arguments[0].value.ir : NULL;
}

static void declare_states(Checker *checker, const AstDeclaration *ast, Operator *made) {
    vec_each (member, ast->members) {
        if (member->kind != AST_MEMBER_STATE) continue;
        const IrExpr *initial = check_initial_state(checker, member);
        IrLocal *local = new_local(checker, member->name.text, initial->type);
        local->is_mutable = local->is_state = true;
        vec_push(checker->arena, &made->states,
                 (OperatorState){local, initial, member->ttl ? check_ttl(checker, member->ttl) : NULL});
    }
    size_t next = 0;
    vec_each (member, ast->members) {
        if (member->kind != AST_MEMBER_STATE) continue;
        assert(next < made->states.count && made->states.items);
        bind_state(checker, member, build_local(checker, made->states.items[next++].local, member->name.span));
    }
}

/* Its parameter has the type `given`, and the handler sees it as `declared`. Both are NULL if it has none. */
static IrLambda check_on(Checker *checker, const char *name, const Type *given, const Type *declared,
                         Handler *handler) {
    const AstMember *member = find_member(checker->scope.expansion->entity->ast, AST_MEMBER_HANDLER, name);
    if (!member) return (IrLambda){0};
    const IrLocal *parameter =
        given && member->parameter.text ? new_local(checker, member->parameter.text, given) : NULL;
    const IrExpr *argument =
        parameter ? convert(checker, build_local(checker, parameter, member->parameter.span), declared) : NULL;
    return (IrLambda){parameter, check_handler(checker, member, argument, handler)};
}

static void check_events(Checker *checker, Operator *made, Handler *handler) {
    const Type *timestamp = scalar(checker, TYPE_TIMESTAMP);
    made->on_timer = check_on(checker, "timer", timestamp, timestamp, handler);
    made->on_clock = check_on(checker, "clock", timestamp, timestamp, handler);
    made->on_watermark = check_on(checker, "watermark", timestamp, timestamp, handler);
    made->on_open = check_on(checker, "open", NULL, NULL, handler);
    made->on_close = check_on(checker, "close", NULL, NULL, handler);
    made->uses_time |= made->on_timer.body || made->on_watermark.body;
}

/* Gives the type of the rows emitted. `call` is NULL at the definition. */
static const Type *check_bodies(Checker *checker, const Entity *entity, const Call *call, Operator *made) {
    const Type *result = in_expansion(checker, entity->signature.result),
               *key = in_expansion(checker, first_input(entity)->key);
    Outlets emits = {.declared = result && result->item ? result->item : result};
    Handler handler = {.user_operator = made, .emits = &emits};
    made->is_keyed = key;
    made->key = key ? new_local(checker, "key", key) : NULL;
    made->watermark = new_local(checker, "watermark", scalar(checker, TYPE_TIMESTAMP));
    declare_states(checker, entity->ast, made);
    for (size_t i = 0; i < entity->ast->parameters.count; i++) {
        if (!type_is_stream(entity->signature.parameters[i])) continue;
        const Type *row = in_expansion(checker, entity->signature.parameters[i]->item);
        const Node *input = call ? &call->arguments[i].value.stream->node : NULL;
        const char *name = entity->ast->parameters.items[i].name.text;
        vec_push(checker->arena, &made->on_row, check_on(checker, name, input ? input->row : row, row, &handler));
        if (input && key) vec_push(checker->arena, &made->keys, copy_lambda(checker, input->key, key));
    }
    check_events(checker, made, &handler);
    return finish_outlets(checker, &emits, "the rows emitted");
}

/* Definitions. */

static void check_input(Checker *checker, const AstParameter *parameter, const Type *type, const Type *first) {
    Span span = parameter->type->span;
    if (type->kind == TYPE_TABLE || type->kind == TYPE_WINDOWED) {
        Diag *diag = report(checker, type->kind == TYPE_TABLE ? RULE_NEEDS_STREAM : RULE_TYPE_MISMATCH, span,
                            "an operator cannot read a `%s`", name_of(checker, type));
        diag_hint(diag, "its inputs are `Stream<T>` or `Keyed<K, T>`");
    } else if (!type->key != !first->key) {
        Diag *diag =
            report(checker, RULE_KEY_MISMATCH, span, "some inputs of this operator are keyed, and some are not");
        diag_hint(diag, "make all of them `Keyed<K, T>`, or all `Stream<T>` for a single instance");
    } else if (type->key && !type_converts(checker, type->key, first->key)) {
        Diag *diag = report(checker, RULE_KEY_MISMATCH, span, "one input has the key `%s`, and another `%s`",
                            name_of(checker, first->key), name_of(checker, type->key));
        diag_hint(diag, "the inputs share their state, so give them one type of key");
    }
}

static const HandlerShape EVENTS[] = {
    {"timer", true}, {"clock", true}, {"watermark", true}, {"open", false}, {"close", false}};
enum { KEYED_EVENT_COUNT = 2 };

HandlerShapes operator_handlers(Checker *checker, const Entity *entity) {
    HandlerShapes shapes = {0};
    for (size_t i = 0; i < entity->ast->parameters.count; i++) {
        const Type *type = entity->signature.parameters[i];
        if (type_is_stream(type) || type_is_error(type))
            vec_push(checker->arena, &shapes, (HandlerShape){entity->ast->parameters.items[i].name.text, true});
    }
    const Type *first = first_input(entity);
    size_t event_count = first && first->key ? KEYED_EVENT_COUNT : DF_COUNT(EVENTS);
    for (size_t i = 0; i < event_count; i++) vec_push(checker->arena, &shapes, EVENTS[i]);
    return shapes;
}

static void check_form(Checker *checker, const Entity *entity, const Type *first) {
    const AstDeclaration *ast = entity->ast;
    for (size_t i = 0; i < ast->parameters.count; i++) {
        const AstParameter *parameter = &ast->parameters.items[i];
        const Type *type = entity->signature.parameters[i];
        if (!type_is_stream(type)) continue;
        check_input(checker, parameter, type, first);
        for (size_t event = 0; event < DF_COUNT(EVENTS); event++) {
            if (strcmp(EVENTS[event].name, parameter->name.text) == 0)
                report_duplicate(checker, "a handler", parameter->name, (Span){0});
        }
    }
    check_members(checker, ast, operator_handlers(checker, entity));

    vec_each (member, ast->members) {
        if (member->kind != AST_MEMBER_RESULT && member->kind != AST_MEMBER_EMPTY) continue;
        Diag *diag = report(checker, RULE_SYNTAX, member->span, "only an aggregator has `result` and `empty`");
        diag_hint(diag, "an operator gives rows with `emit`");
    }
    const Type *result = entity->signature.result;
    if (result && result->kind != TYPE_STREAM && !type_is_error(result)) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, ast->type->span, "an operator gives a `Stream`");
        diag_hint(diag, "write `-> Stream<%s>`", name_of(checker, type_is_stream(result) ? result->item : result));
    }
}

void define_operator(Checker *checker, const Entity *entity) {
    const AstDeclaration *ast = entity->ast;
    const Type *first = first_input(entity);
    bool has_error = false;
    checker->task->is_trial = true;
    for (size_t i = 0; i < ast->parameters.count; i++) {
        const Type *type = entity->signature.parameters[i];
        AstName name = ast->parameters.items[i].name;
        has_error |= type_is_error(type);
        if (!type_is_stream(type)) bind_name(checker, name, placeholder_value(checker, type, name.span), false);
    }
    if (!first) {
        if (has_error) return;
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, ast->name.span, "operator `%s` has no input", ast->name.text);
        diag_hint(diag, "give it a parameter of type `Keyed<K, T>` or `Stream<T>`");
        return;
    }
    size_t mistakes = checker->mistakes;
    check_form(checker, entity, first);
    if (checker->mistakes != mistakes && entity->signature.result && entity->signature.result->kind != TYPE_STREAM)
        return;
    if (check_bodies(checker, entity, NULL, &(Operator){0}) || checker->mistakes != mistakes) return;
    Diag *diag =
        report(checker, RULE_CANNOT_INFER, ast->name.span, "nothing says what rows `%s` gives", ast->name.text);
    diag_hint(diag, "write `-> Stream<T>` after its parameters");
}

/* Calls. */

Value call_operator(Checker *checker, Call *call) {
    if (!can_expand(call)) return error_value(checker, call->span);
    Stream *stream = start_node(checker, call, NODE_OPERATOR);
    stream->node.call.arguments.count = 0;
    Operator *made = DF_NEW(checker->arena, Operator);

    Entered entered = enter_expansion(checker, call->callee, call->type_arguments, call->span);
    for (size_t i = 0; i < call->argument_count; i++) {
        Value value = call->arguments[i].value;
        if (value.kind != VALUE_STREAM) bind_staged(checker, call_parameter(call, i)->name, value);
    }
    const Declaration *declaration = checker->task->declaration;
    checker->task->declaration = NULL;
    stream->node.row = check_bodies(checker, call->callee, call, made);
    checker->task->declaration = declaration;
    leave_expansion(checker, entered);

    stream->node.user_operator = made;
    stream->node.is_table = false;
    return finish_node(checker, call, stream);
}
