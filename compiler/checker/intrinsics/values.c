/* Numbers, lists and maps. */
#include <float.h>

#include <dflow/decimal.h>

#include "compiler/checker/build.h"
#include "compiler/checker/closures.h"
#include "compiler/checker/constraints.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"
#include "compiler/checker/intrinsics/intrinsics.h"
#include "compiler/checker/operators.h"
#include "compiler/checker/resolve.h"
#include "compiler/checker/statements.h"

static const Type *declared_result(Checker *checker, const Call *call) {
    return instantiate_type(checker, call->callee->signature.result, call->type_arguments);
}

/* The arguments are the operands, and the declaration gives the type. */
static Value plain(Checker *checker, Call *call) {
    IrExpr *expr = build_leaf(checker, call->intrinsic->kind, declared_result(checker, call), call->span);
    for (size_t i = 0; i < call->argument_count; i++) vec_push(checker->arena, &expr->operands, data_argument(call, i));
    return data_value(expr);
}

static const IrExpr *loose_argument(Checker *checker, const Call *call, size_t i) {
    return require_data(checker, call->arguments[i].value, call->arguments[i].span);
}

static Value quotient(Checker *checker, Call *call) {
    const IrExpr *left = loose_argument(checker, call, 0), *right = loose_argument(checker, call, 1);
    return data_value(apply_arithmetic(checker, IR_QUOTIENT, left, right, NULL, call->span));
}

static Value contains(Checker *checker, Call *call) {
    return data_value(
        apply_contains(checker, loose_argument(checker, call, 1), loose_argument(checker, call, 0), call->span));
}

/* As in a comparison, numbers of different kinds widen. */
static const Type *compared_type(Checker *checker, const Call *call, const IrExpr **values) {
    const Type *type = scalar(checker, TYPE_UNKNOWN);
    for (size_t i = 0; i < call->argument_count; i++) {
        values[i] = loose_argument(checker, call, i);
        if (values[i]->type->kind == TYPE_OPTIONAL) {
            report_maybe_null(checker, values[i]);
            return scalar(checker, TYPE_ERROR);
        }
        const Type *wider = common_type(checker, type, values[i]->type, LEEWAY_WIDEN);
        type = wider ? wider : require_common_type(checker, type, values[i]->type, "the arguments", values[i]->span);
    }
    const Type *expected = call->expected ? type_required(call->expected) : NULL;
    if (expected && type_has(type, TRAIT_HAS_LOOSE) && common_type(checker, expected, type, LEEWAY_NONE) == expected)
        return expected;
    return settled_type(checker, type);
}

static Value extreme(Checker *checker, Call *call) {
    const IrExpr **values = DF_NEW_ARRAY(checker->arena, const IrExpr *, call->argument_count);
    const Type *type = compared_type(checker, call, values);
    if (type_is_error(type)) return error_value(checker, call->span);
    require_constraint(checker, call->callee, call->callee->signature.variables[0], NULL, type, call->span);
    Lets lets = {0};
    const IrExpr *best = convert_with(checker, values[0], type, LEEWAY_WIDEN);
    for (size_t i = 1; i < call->argument_count; i++) {
        best = lets_add(checker, &lets, "best", best);
        const IrExpr *next = lets_add(checker, &lets, "next", convert_with(checker, values[i], type, LEEWAY_WIDEN));
        const IrExpr *wins = BUILD(checker, call->intrinsic->kind, scalar(checker, TYPE_BOOL), call->span, next, best);
        best = BUILD(checker, IR_IF, type, call->span, wins, next, best);
    }
    return data_value(lets_around(&lets, best));
}

/* The lowest or highest value of a `_Bounded` type. */
static Value bound(Checker *checker, Call *call) {
    const Type *type = declared_result(checker, call);
    bool is_highest = call->intrinsic->kind == IR_GREATER;
    IrExpr *expr = build_leaf(checker, IR_CONSTANT, type, call->span);
    if (type->kind == TYPE_FLOAT)
        expr->constant.real = is_highest ? DBL_MAX : -DBL_MAX;
    else if (type->kind == TYPE_DECIMAL)
        expr->constant.decimal = (df_decimal_power_of_ten(DF_DECIMAL_DIGITS) - 1) * (is_highest ? 1 : -1);
    else
        expr->constant.integer = is_highest ? INT64_MAX : INT64_MIN;
    return data_value(expr);
}

static Value each_item(Checker *checker, Call *call) {
    IrKind kind = call->intrinsic->kind;
    const IrExpr *list = data_argument(call, 0);
    const Type *type = list->type, *wanted = kind == IR_EACH_FILTER ? scalar(checker, TYPE_BOOL) : NULL;
    const Type *expected =
        call->expected && type_required(call->expected)->kind == TYPE_LIST ? type_required(call->expected) : NULL;
    if (expected && (kind == IR_EACH_MAP || kind == IR_EACH_FLAT_MAP))
        wanted = kind == IR_EACH_MAP ? expected->item : expected;

    IrLambda function = apply_to_each(checker, function_argument(call, 1), type->item, wanted);
    if (kind == IR_EACH_SORT_BY) require_sortable(checker, function.body);
    if (kind == IR_EACH_MAP) type = type_list(checker->types, function.body->type);
    if (kind == IR_EACH_FLAT_MAP) type = type_list(checker->types, require_list(checker, function.body));
    IrExpr *each = BUILD(checker, kind, type, call->span, list, function.body);
    each->local = function.parameter;
    return data_value(each);
}

static Value change(Checker *checker, Call *call) {
    IrStatement *statement = new_statement(checker, call->intrinsic->kind, call->span, data_argument(call, 1));
    statement->place = data_argument(call, 0);
    if (!require_place(checker, statement->place)) return error_value(checker, call->span);
    return statement_value(checker, call->syntax, statement);
}

static Value misplaced_env(Checker *checker, Call *call) {
    Diag *diag = report(checker, RULE_BAD_CALL, call->span,
                        "`env` stands only as the whole default of a param, with a literal name");
    diag_hint(diag, "write `param token: string = env(\"TOKEN\")`, and use the param");
    return data_value(build_placeholder(checker, scalar(checker, TYPE_STRING), call->span));
}

const Intrinsic VALUE_INTRINSICS[] = {
    {"abs", plain, IR_ABS, 0},
    {"floor", plain, IR_FLOOR, 0},
    {"ceil", plain, IR_CEIL, 0},
    {"round", plain, IR_ROUND, 0},
    {"length", plain, IR_LENGTH, 0},
    {"keys", plain, IR_KEYS, 0},
    {"unsortedKeys", plain, IR_UNSORTED_KEYS, 0},
    {"values", plain, IR_VALUES, 0},
    {"hash", plain, IR_HASH, 0},
    {"convert", plain, IR_CONVERT, 0},
    {"fault", plain, IR_FAULT, 0},
    {"rowPosition", plain, IR_ROW_POSITION, 0},
    {"div", quotient, 0, TYPES_ITSELF},
    {"contains", contains, 0, TYPES_ITSELF},
    {"least", extreme, IR_LESS, TYPES_ITSELF | IS_VARIADIC},
    {"greatest", extreme, IR_GREATER, TYPES_ITSELF | IS_VARIADIC},
    {"lowest", bound, IR_LESS, 0},
    {"highest", bound, IR_GREATER, 0},
    {"mapItems", each_item, IR_EACH_MAP, 0},
    {"filterItems", each_item, IR_EACH_FILTER, 0},
    {"flatMapItems", each_item, IR_EACH_FLAT_MAP, 0},
    {"sortBy", each_item, IR_EACH_SORT_BY, 0},
    {"push", change, IR_PUSH, 0},
    {"remove", change, IR_REMOVE, 0},
    {"env", misplaced_env, 0, 0},
    {0},
};
