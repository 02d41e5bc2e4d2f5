#include "compiler/checker/calls.h"

#include <string.h>

#include "compiler/base/words.h"
#include "compiler/checker/aggregators.h"
#include "compiler/checker/attributes.h"
#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/editor.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/functions.h"
#include "compiler/checker/inference.h"
#include "compiler/checker/intrinsics/intrinsics.h"
#include "compiler/checker/names.h"
#include "compiler/checker/streams.h"
#include "compiler/checker/user_operators.h"

Actuals actuals_of(Checker *checker, AstEntries entries) {
    Actual *actuals = DF_NEW_ARRAY(checker->arena, Actual, entries.count);
    for (size_t i = 0; i < entries.count; i++) {
        const AstEntry *entry = &entries.items[i];
        actuals[i] = (Actual){.name = entry->name, .span = entry->value->span, .syntax = entry->value};
    }
    return (Actuals){actuals, entries.count, entries.count};
}

static ptrdiff_t find_parameter(const Entity *callee, const char *name) {
    vec_each (parameter, callee->ast->parameters) {
        if (strcmp(parameter->name.text, name) == 0) return parameter - callee->ast->parameters.items;
    }
    return -1;
}

Actual *call_argument(const Call *call, const char *name) {
    ptrdiff_t place = find_parameter(call->callee, name);
    return place < 0 ? NULL : &call->arguments[place];
}

static void search_actual(Checker *checker, const Actual *actual) {
    if (actual->is_default || !actual->syntax) return;
    if (!actual->is_checked)
        check_for_findings(checker, actual->syntax);
    else if (actual->value.kind == VALUE_FUNCTION)
        check_closure_for_findings(checker, actual->value.closure);
}

Value abandon_call(Checker *checker, Call *call) {
    if (call->arguments) {
        for (size_t i = 0; i < call->argument_count; i++) search_actual(checker, &call->arguments[i]);
    } else {
        vec_each (actual, call->actuals) search_actual(checker, actual);
    }
    return error_value(checker, call->span);
}

/* Overloads. */

static bool accepts(const Type *type, Value value) {
    if (value.kind != VALUE_DATA) return value.kind == VALUE_STREAM && type_is_stream(type);
    const Type *given = type_required(value.ir->type);
    if (type->kind == TYPE_VARIABLE) return type_has(given, type->traits & ~TRAIT_HAS_VARIABLE);
    return type->kind == given->kind;
}

static Actual *find_subject(const Call *call) {
    vec_each (actual, call->actuals) {
        if (!actual->name.text) return actual;
        for (const Entity *each = call->callee; each; each = each->next_overload) {
            if (find_parameter(each, actual->name.text) == 0) return actual;
        }
    }
    return NULL;
}

static void report_no_overload(Checker *checker, const Call *call, const Actual *subject) {
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, call->span, "`%s` does not work on %s", callee_name(call),
                        describe_value(checker, subject->value));
    Words types = {0};
    for (const Entity *each = call->callee; each; each = each->next_overload) {
        if (each->ast->parameters.count)
            vec_push(checker->arena, &types, name_of(checker, each->signature.parameters[0]));
    }
    diag_hint(diag, "its first argument is %s", words_quoted(checker->arena, types, " or "));
}

/* The first that takes the first argument; or else the last generic one, whose constraint then says what is wrong. */
static Entity *choose_overload(Checker *checker, Call *call) {
    Actual *subject = find_subject(call);
    if (!subject) return call->callee;
    if (!subject->is_checked) subject->value = check_expr(checker, subject->syntax, NULL);
    subject->is_checked = true;
    if (value_is_error(subject->value)) return NULL;

    Entity *generic = NULL;
    for (Entity *each = call->callee; each; each = each->next_overload) {
        if (!require_entity(checker, each, call->span) || !each->ast->parameters.count) continue;
        if (accepts(each->signature.parameters[0], subject->value)) return each;
        if (each->signature.parameters[0]->kind == TYPE_VARIABLE) generic = each;
    }
    if (!generic) report_no_overload(checker, call, subject);
    return generic;
}

/* Matching arguments to parameters. */

static void hint_signature(Checker *checker, Diag *diag, const Entity *callee) {
    const char *list = "";
    vec_each (parameter, callee->ast->parameters) {
        list = df_arena_printf(checker->arena, "%s%s%s%s", list, *list ? ", " : "", parameter->name.text,
                               parameter->default_value ? ": ..." : "");
    }
    const char *name = callee->ast->name.text;
    if (name[0] == '_' && callee->module->is_library)
        diag_hint(diag, "write `%s { %s }`", name + 1, list);
    else
        diag_hint(diag, "call it as `%s(%s)`", name, list);
}

static const char *public_name(const Call *call) {
    return callee_name(call) + (callee_name(call)[0] == '_' && call->callee->module->is_library);
}

static bool place_named(Checker *checker, const Call *call, Actual *arguments, const Actual *actual) {
    const char *name = actual->name.text;
    ptrdiff_t place = find_parameter(call->callee, name);
    if (place >= 0 && !arguments[place].span.file) {
        arguments[place] = *actual;
        return true;
    }
    Diag *diag = report(checker, RULE_BAD_CALL, actual->name.span,
                        place < 0 ? "`%s` has no parameter `%s`" : "`%s` is given `%s` twice", public_name(call), name);
    df_nearest nearest = df_nearest_to_text(name);
    vec_each (parameter, call->callee->ast->parameters) df_nearest_offer_text(&nearest, parameter->name.text);
    if (call->callee->ast->kind == AST_AGGREGATOR) df_nearest_offer_text(&nearest, "where");
    if (place >= 0 || !diag_hint_nearest(diag, &nearest)) hint_signature(checker, diag, call->callee);
    return false;
}

/* Like `map` and `keyBy`: a subject, and a function that may give any type. */
static bool takes_row_function(const Entity *callee) {
    const Type *last = callee->ast->parameters.count == 2 ? callee->signature.parameters[1] : NULL;
    return last && last->kind == TYPE_FUNCTION && last->item->kind == TYPE_VARIABLE;
}

static bool report_too_many(Checker *checker, const Call *call, size_t count) {
    size_t limit = call->callee->ast->parameters.count;
    Diag *diag = report(checker, RULE_BAD_CALL, call->span, "`%s` takes %zu argument%s, but is given %zu",
                        public_name(call), limit, limit == 1 ? "" : "s", count);
    if (call->syntax && call->syntax->call.is_piped) diag_note(diag, (Span){0}, "what stands before `|>` is the first");
    hint_signature(checker, diag, call->callee);
    if (takes_row_function(call->callee)) diag_hint(diag, "several fields go in one record: `{ .a, .b }`");
    return false;
}

static bool place_defaults(Checker *checker, const Call *call, Actual *arguments) {
    for (size_t i = 0; i < call->callee->ast->parameters.count; i++) {
        const AstParameter *parameter = call_parameter(call, i);
        if (arguments[i].span.file) continue;
        arguments[i] = (Actual){.span = call->span, .syntax = parameter->default_value, .is_default = true};
        if (parameter->default_value) continue;
        Diag *diag = report(checker, RULE_BAD_CALL, call->span, "`%s` needs the argument `%s: %s`", public_name(call),
                            parameter->name.text, name_of(checker, call->callee->signature.parameters[i]));
        hint_signature(checker, diag, call->callee);
        return false;
    }
    return true;
}

/* Those without a name take the parameters in order, wherever they stand. */
static bool place_arguments(Checker *checker, Call *call) {
    size_t count = call->callee->ast->parameters.count, positional = 0;
    vec_each (actual, call->actuals) positional += !actual->name.text;
    if (positional > count && !intrinsic_has(call->intrinsic, IS_VARIADIC))
        return report_too_many(checker, call, call->actuals.count);
    if (positional > count) count = positional;

    Actual *arguments = DF_NEW_ARRAY(checker->arena, Actual, count), *next = arguments;
    vec_each (actual, call->actuals) {
        if (!actual->name.text) *next++ = *actual;
    }
    vec_each (actual, call->actuals) {
        if (actual->name.text && !place_named(checker, call, arguments, actual)) return false;
    }
    if (!place_defaults(checker, call, arguments)) return false;
    call->arguments = arguments;
    call->argument_count = count;
    return true;
}

static bool choose_callee(Checker *checker, Call *call) {
    Entity *callee = call->callee->next_overload ? choose_overload(checker, call) : call->callee;
    if (!callee || !require_entity(checker, callee, call->span)) return false;
    call->callee = callee;
    call->intrinsic = find_intrinsic(callee);
    return true;
}

bool bind_call(Checker *checker, Call *call) {
    call->mistakes = checker->mistakes;
    bool is_bound = choose_callee(checker, call) && place_arguments(checker, call) && infer_call(checker, call);
    note_call(checker, call);
    if (is_bound)
        add_requirements(checker, call);
    else
        abandon_call(checker, call);
    return is_bound;
}

/* Calling. */

Value call_entity(Checker *checker, Call call) {
    if (call.callee->ast->kind == AST_AGGREGATOR) return call_aggregator(checker, &call);
    if (!bind_call(checker, &call)) return error_value(checker, call.span);
    Value result = call.intrinsic                           ? call.intrinsic->elaborate(checker, &call)
                   : call.callee->ast->kind == AST_OPERATOR ? call_operator(checker, &call)
                                                            : call_function(checker, &call);
    if (value_is_error(result)) abandon_call(checker, &call);
    return result;
}

const IrExpr *call_library(Checker *checker, const char *name, Span span, size_t count,
                           const IrExpr *const *arguments) {
    Call call = {.callee = find_in_library(checker, name), .span = span};
    for (size_t i = 0; i < count; i++) {
        Actual actual = {.span = arguments[i]->span, .value = data_value(arguments[i]), .is_checked = true};
        vec_push(checker->arena, &call.actuals, actual);
    }
    return call_entity(checker, call).ir;
}

static Value call_closure(Checker *checker, Call *call, Closure *closure) {
    const Type *type = closure->type;
    size_t count = call->actuals.count;
    size_t wanted = type                              ? type->field_count
                    : closure->kind == CLOSURE_LAMBDA ? closure->syntax->lambda.parameters.count
                                                      : 1;
    bool has_names = false;
    vec_each (actual, call->actuals) has_names |= actual->name.text != NULL;
    if (has_names || count != wanted) {
        Diag *diag = report(checker, RULE_BAD_CALL, call->span, "`%s` takes %zu argument%s, without names",
                            call->syntax->call.callee.text, wanted, wanted == 1 ? "" : "s");
        diag_hint(diag, "give one value for each of its parameters, in order");
        return abandon_call(checker, call);
    }
    Value *arguments = DF_NEW_ARRAY(checker->arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        const Type *parameter = type ? type->fields[i].type : NULL;
        const AstExpr *syntax = call->actuals.items[i].syntax;
        bool is_shorthand = parameter && takes_shorthand(parameter, syntax);
        arguments[i] = is_shorthand ? shorthand_function(checker, syntax) : check_expr(checker, syntax, parameter);
    }
    return apply(checker, closure, count, arguments, call->expected, call->span);
}

static Value call_value(Checker *checker, Call *call, Meaning meaning) {
    AstName name = call->syntax->call.callee;
    Value value = use_meaning(checker, meaning, name);
    if (value.kind == VALUE_FUNCTION && value.closure->kind == CLOSURE_NAMED) {
        call->callee = value.closure->entity;
        return call_entity(checker, *call);
    }
    if (value.kind == VALUE_FUNCTION) return call_closure(checker, call, value.closure);
    if (!value_is_error(value)) {
        Diag *diag = report(checker, RULE_BAD_CALL, name.span, "`%s` is %s, not a function", name.text,
                            describe_value(checker, value));
        diag_hint(diag, "use it without `( )`");
    }
    return abandon_call(checker, call);
}

static void notice_lost_stream(Checker *checker, const AstCall *call) {
    const AstExpr *subject = call->is_piped ? call->arguments.items[0].value : NULL;
    if (!subject || subject->kind != AST_NAME) return;
    Meaning meaning = find_value(checker, subject->name.text);
    checker->lost_a_stream |= !meaning.binding && !meaning.entity;
}

Value check_call(Checker *checker, const AstExpr *expr, const Type *expected) {
    AstName name = expr->call.callee;
    Call call = {
        .span = expr->span, .syntax = expr, .actuals = actuals_of(checker, expr->call.arguments), .expected = expected};
    notice_lost_stream(checker, &expr->call);
    Meaning meaning = find_callee(checker, name.text);
    if (meaning.entity && is_callable(meaning.entity)) {
        call.callee = meaning.entity;
        return call_entity(checker, call);
    }
    if (meaning.entity || meaning.binding) return call_value(checker, &call, meaning);
    report_unknown_name(checker, name, USED_AS_FUNCTION, df_nearest_to_text(name.text));
    return abandon_call(checker, &call);
}
