#include "compiler/checker/inference.h"

#include <assert.h>

#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/constraints.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/entities.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/intrinsics/intrinsics.h"
#include "compiler/checker/resolve.h"
#include "compiler/checker/streams.h"

/* Each array has a type, or NULL, for each type parameter. */
typedef struct Inference {
    Checker *checker;
    Call *call;
    const Signature *signature;
    const Type **bound;
    const Type **guessed; /* From literals, which count only where nothing else does. */
    const Type **wanted;  /* From the type expected of the result. */
} Inference;

bool takes_shorthand(const Type *parameter, const AstExpr *argument) {
    if (parameter->kind == TYPE_AGGREGATES) return true;
    return parameter->kind == TYPE_FUNCTION && parameter->field_count == 1 && argument->kind != AST_LAMBDA;
}

static void match(Inference *inference, const Type **found, const Type *pattern, const Type *type);

static void match_variable(Inference *inference, const Type **found, const Type *variable, const Type *type) {
    const Type **slot = &found[variable->scale];
    if (!*slot) {
        *slot = type;
    } else if (found == inference->guessed) {
        const Type *common = common_type(inference->checker, *slot, type, LEEWAY_NONE);
        if (common) *slot = common;
    }
    match(inference, found, variable->item, type->kind == TYPE_VARIABLE ? type->item : type);
}

/* Finds what the variables in `pattern` must be for `type` to fit it. What does not fit is reported by converting. */
static void match(Inference *inference, const Type **found, const Type *pattern, const Type *type) {
    if (!pattern || !type || !type_has(pattern, TRAIT_HAS_VARIABLE)) return;
    if (pattern->kind == TYPE_VARIABLE) return match_variable(inference, found, pattern, type);
    type = type_required(type);
    if (pattern->kind == TYPE_OPTIONAL) return match(inference, found, pattern->item, type);

    bool is_error = type_is_error(type);
    if (!is_error && pattern->kind != type->kind && !(type_is_stream(pattern) && type_is_stream(type))) return;
    match(inference, found, pattern->item, is_error ? type : type->item);
    match(inference, found, pattern->key, is_error ? type : type->key);
    for (size_t i = 0; i < pattern->field_count && (is_error || pattern->kind == TYPE_RECORD); i++) {
        const Field *field = is_error ? NULL : type_find_field(type, pattern->fields[i].name);
        match(inference, found, pattern->fields[i].type, field ? field->type : is_error ? type : NULL);
    }
}

static bool is_bound(const Inference *inference, const Type *pattern) {
    if (!pattern || !type_has(pattern, TRAIT_HAS_VARIABLE)) return true;
    if (pattern->kind == TYPE_VARIABLE) return inference->bound[pattern->scale];
    for (size_t i = 0; i < pattern->field_count; i++) {
        if (!is_bound(inference, pattern->fields[i].type)) return false;
    }
    return is_bound(inference, pattern->item) && is_bound(inference, pattern->key);
}

static const Type *instantiate(const Inference *inference, const Type *pattern) {
    return instantiate_type(inference->checker, pattern, inference->bound);
}

/* Binds a variable that only literals or the expected result say anything about. */
static void decide_variable(Inference *inference, size_t place) {
    Checker *checker = inference->checker;
    const Type *guess = inference->guessed[place], *wanted = inference->wanted[place];
    if (inference->bound[place]) return;
    if (wanted && guess && guess->kind != TYPE_OPTIONAL) wanted = type_required(wanted);
    if (wanted &&
        (!guess || (type_has(guess, TRAIT_HAS_LOOSE) && common_type(checker, wanted, guess, LEEWAY_NONE) == wanted)))
        inference->bound[place] = wanted;
    else if (guess && !type_has(guess, TRAIT_HAS_UNKNOWN))
        inference->bound[place] = settled_type(checker, guess);
}

static void decide_variables_in(Inference *inference, const Type *pattern) {
    if (!pattern || !type_has(pattern, TRAIT_HAS_VARIABLE)) return;
    if (pattern->kind == TYPE_VARIABLE) return decide_variable(inference, pattern->scale);
    for (size_t i = 0; i < pattern->field_count; i++) decide_variables_in(inference, pattern->fields[i].type);
    decide_variables_in(inference, pattern->item);
    decide_variables_in(inference, pattern->key);
}

/* Arguments. */

static bool is_literal(const IrExpr *expr) {
    return type_has(expr->type, TRAIT_HAS_LOOSE) || expr->kind == IR_CONSTANT || expr->kind == IR_RECORD ||
           expr->kind == IR_LIST || expr->kind == IR_MAP;
}

/* An aggregator takes an optional for a parameter that is not one, and skips the rows in which it is null. */
static bool skips_null(const Inference *inference, size_t i) {
    const Call *call = inference->call;
    return call->callee->ast->kind == AST_AGGREGATOR && !call_parameter(call, i)->is_const &&
           inference->signature->parameters[i]->kind != TYPE_OPTIONAL;
}

static Value check_written(const Inference *inference, const AstExpr *syntax, const Type *pattern) {
    Checker *checker = inference->checker;
    if (pattern && takes_shorthand(pattern, syntax)) return shorthand_function(checker, syntax);
    if (pattern && type_is_error(pattern)) return check_as(checker, syntax, pattern);
    bool guides = pattern && type_is_data(pattern) && is_bound(inference, pattern);
    return check_expr(checker, syntax, guides ? instantiate(inference, pattern) : NULL);
}

/* A built-in may go without a function whose default is `null`, such as `orderBy`. */
static bool is_absent_function(const Call *call, const Actual *argument, const Type *pattern) {
    if (!call->intrinsic || !pattern || pattern->kind != TYPE_FUNCTION || argument->syntax->kind != AST_NULL)
        return false;
    return call_parameter(call, (size_t)(argument - call->arguments))->default_value;
}

static void check_argument(Inference *inference, Actual *argument, const Type *pattern) {
    if (argument->is_checked) return;
    argument->is_checked = true;
    if (is_absent_function(inference->call, argument, pattern)) {
        argument->value = (Value){.kind = VALUE_ABSENT};
        return;
    }
    if (!argument->is_default) {
        argument->value = check_written(inference, argument->syntax, pattern);
        return;
    }
    Entered entered =
        enter_expansion(inference->checker, inference->call->callee, inference->bound, inference->call->span);
    argument->value = check_written(inference, argument->syntax, pattern);
    leave_expansion(inference->checker, entered);
}

static void match_value(Inference *inference, const Type *pattern, Value value, bool without_null) {
    if (value.kind == VALUE_STREAM && type_is_stream(pattern)) /* A type parameter stands only for data. */
        match(inference, inference->bound, pattern, stream_type(inference->checker, value.stream));
    if (value.kind != VALUE_DATA) return;
    const Type *type = without_null ? type_required(value.ir->type) : value.ir->type;
    match(inference, is_literal(value.ir) ? inference->guessed : inference->bound, pattern, type);
}

/* Where nothing else says what a function is given, its own declaration does. */
static void learn_parameters(Inference *inference, Closure *closure, const Type *pattern) {
    for (size_t i = 0; i < pattern->field_count; i++) {
        const Type *parameter = pattern->fields[i].type;
        decide_variables_in(inference, parameter);
        const Type *stated = is_bound(inference, parameter) ? NULL : stated_parameters(inference->checker, closure);
        if (stated && i < stated->field_count) match(inference, inference->bound, parameter, stated->fields[i].type);
    }
}

static void learn_from_function(Inference *inference, Closure *closure, const Type *pattern) {
    learn_parameters(inference, closure, pattern);
    if (is_bound(inference, pattern->item)) return;
    Value result = apply_in_trial(inference->checker, closure, instantiate(inference, pattern), NULL);
    match_value(inference, pattern->item, result, false);
}

static void convert_argument(Inference *inference, size_t i) {
    Checker *checker = inference->checker;
    Call *call = inference->call;
    Actual *argument = &call->arguments[i];
    const Type *type = instantiate(inference, inference->signature->parameters[i]);
    Value value = argument->value;
    if (value.kind == VALUE_DATA && value.ir->type->kind == TYPE_OPTIONAL && skips_null(inference, i))
        type = type_optional(checker->types, type);
    if (call->intrinsic && intrinsic_takes(call, type, value)) return;
    /* A variable that nothing bound would hide the mistake. */
    if (type_is_error(type) && value.kind != VALUE_DATA)
        value = data_value(require_data(checker, value, argument->span));
    argument->value = conform(checker, value, type, value.kind == VALUE_STREAM ? call->span : argument->span);
}

/* Type arguments. */

static void report_unbound(const Inference *inference, size_t place) {
    const Call *call = inference->call;
    Diag *diag =
        report(inference->checker, RULE_CANNOT_INFER, call->span, "nothing says what type `%s` is in this call of `%s`",
               call->callee->ast->generics.items[place].name.text, callee_name(call));
    diag_hint(diag, "state the type of an argument or of the result in a `let`, as in `let none: list<int> = []`");
}

static bool meets(const Type *type, const Type *variable) {
    return variable->item ? type->kind == TYPE_RECORD : type_has(type, variable->traits & ~TRAIT_HAS_VARIABLE);
}

/* An argument for `variable` that would meet its constraint if it were not optional. */
static const IrExpr *find_optional_argument(const Inference *inference, const Type *variable) {
    const Call *call = inference->call;
    for (size_t i = 0; i < call->callee->ast->parameters.count; i++) {
        Value value = call->arguments[i].value;
        if (inference->signature->parameters[i] != variable || value.kind != VALUE_DATA) continue;
        const Type *type = value.ir->type;
        if (!meets(type, variable) && meets(type_required(type), variable)) return value.ir;
    }
    return NULL;
}

/* A type argument that fails its constraint becomes an error. */
static void check_constraint(Inference *inference, size_t place) {
    Checker *checker = inference->checker;
    const Type *variable = inference->signature->variables[place], *type = inference->bound[place];
    if (!type || type_is_error(variable)) return;
    size_t mistakes = checker->mistakes;
    const IrExpr *optional =
        type->kind == TYPE_OPTIONAL && !is_trusted(checker) ? find_optional_argument(inference, variable) : NULL;
    if (optional)
        report_maybe_null(checker, optional);
    else
        require_constraint(checker, inference->call->callee, variable, instantiate(inference, variable->item), type,
                           inference->call->span);
    if (checker->mistakes != mistakes) inference->bound[place] = scalar(checker, TYPE_ERROR);
}

static void check_arguments(Inference *inference) {
    Call *call = inference->call;
    size_t count = call->callee->ast->parameters.count;
    bool is_typed = !intrinsic_has(call->intrinsic, TYPES_ITSELF);
    for (size_t i = 0; i < call->argument_count; i++) {
        const Type *pattern = i < count && is_typed ? inference->signature->parameters[i] : NULL;
        check_argument(inference, &call->arguments[i], pattern);
        if (pattern) match_value(inference, pattern, call->arguments[i].value, skips_null(inference, i));
    }
    /* A built-in applies its functions itself, and once. */
    for (size_t i = 0; i < count && !call->intrinsic; i++) {
        const Type *pattern = inference->signature->parameters[i];
        Value value = call->arguments[i].value;
        assert(pattern);
        if (pattern->kind == TYPE_FUNCTION && value.kind == VALUE_FUNCTION)
            learn_from_function(inference, value.closure, pattern);
    }
}

/* As in `rows |> take(5)`. What follows such a call expects a stream, which is no second mistake. */
static bool mistakes_stream_for_data(const Call *call) {
    return call->callee->ast->parameters.count && call->arguments[0].value.kind == VALUE_STREAM &&
           type_is_data(call->callee->signature.parameters[0]);
}

static bool has_all_static_arguments(const Call *call) {
    for (size_t i = 0; i < call->callee->ast->parameters.count; i++) {
        if (!type_is_data(call->callee->signature.parameters[i]) && value_is_error(call->arguments[i].value))
            return false;
    }
    return true;
}

/* What no argument says, a built-in works out for itself. */
static bool is_left_to_intrinsic(const Inference *inference, size_t place) {
    return inference->call->intrinsic && !inference->guessed[place];
}

bool infer_call(Checker *checker, Call *call) {
    if (intrinsic_has(call->intrinsic, CHECKS_ARGUMENTS)) return true;
    size_t variables = call->callee->ast->generics.count;
    const Type **slots = DF_NEW_ARRAY(checker->arena, const Type *, 3 * variables);
    Inference inference = {checker, call, &call->callee->signature, slots, slots + variables, slots + 2 * variables};
    call->type_arguments = inference.bound;
    if (variables && intrinsic_has(call->intrinsic, READS_SOURCE_ROWS))
        inference.bound[0] = checker->task->source_row ? checker->task->source_row : scalar(checker, TYPE_ERROR);
    match(&inference, inference.wanted, inference.signature->result, call->expected);
    check_arguments(&inference);
    if (intrinsic_has(call->intrinsic, TYPES_ITSELF)) return true;

    for (size_t i = 0; i < variables; i++) decide_variable(&inference, i);
    for (size_t i = 0; i < variables; i++) check_constraint(&inference, i);
    bool can_go_on = !mistakes_stream_for_data(call);
    for (size_t i = 0; i < call->callee->ast->parameters.count; i++) convert_argument(&inference, i);
    can_go_on &= has_all_static_arguments(call);
    for (size_t i = 0; i < variables; i++) {
        if (inference.bound[i]) continue;
        if (can_go_on && !call_is_broken(checker, call) && !is_left_to_intrinsic(&inference, i))
            report_unbound(&inference, i);
        inference.bound[i] = scalar(checker, TYPE_ERROR);
    }
    return can_go_on;
}
