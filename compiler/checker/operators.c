#include "compiler/checker/operators.h"

#include <dflow/decimal.h>

#include "compiler/checker/build.h"
#include "compiler/checker/casts.h"
#include "compiler/checker/convert.h"
#include "compiler/checker/expr.h"
#include "compiler/checker/findings.h"

static const struct {
    AstExprKind syntax;
    const char *spelling;
} OPERATORS[] = {
    [IR_ADD] = {AST_ADD, "+"},           [IR_SUBTRACT] = {AST_SUBTRACT, "-"},
    [IR_MULTIPLY] = {AST_MULTIPLY, "*"}, [IR_DIVIDE] = {AST_DIVIDE, "/"},
    [IR_QUOTIENT] = {AST_CALL, "div"},   [IR_REMAINDER] = {AST_REMAINDER, "%"},
    [IR_EQUAL] = {AST_EQUAL, "=="},      [IR_NOT_EQUAL] = {AST_NOT_EQUAL, "!="},
    [IR_LESS] = {AST_LESS, "<"},         [IR_LESS_EQUAL] = {AST_LESS_EQUAL, "<="},
    [IR_GREATER] = {AST_GREATER, ">"},   [IR_GREATER_EQUAL] = {AST_GREATER_EQUAL, ">="},
};

/* The arithmetic of what is not two numbers. */
static const struct {
    IrKind kind;
    TypeKind left, right, result;
} MIXTURES[] = {
    {IR_SUBTRACT, TYPE_TIMESTAMP, TYPE_TIMESTAMP, TYPE_DURATION},
    {IR_SUBTRACT, TYPE_TIMESTAMP, TYPE_DURATION, TYPE_TIMESTAMP},
    {IR_SUBTRACT, TYPE_DURATION, TYPE_DURATION, TYPE_DURATION},
    {IR_ADD, TYPE_TIMESTAMP, TYPE_DURATION, TYPE_TIMESTAMP},
    {IR_ADD, TYPE_DURATION, TYPE_TIMESTAMP, TYPE_TIMESTAMP},
    {IR_ADD, TYPE_DURATION, TYPE_DURATION, TYPE_DURATION},
    {IR_MULTIPLY, TYPE_DURATION, TYPE_INT, TYPE_DURATION},
    {IR_MULTIPLY, TYPE_INT, TYPE_DURATION, TYPE_DURATION},
    {IR_DIVIDE, TYPE_DURATION, TYPE_DURATION, TYPE_FLOAT},
    {IR_ADD, TYPE_STRING, TYPE_STRING, TYPE_STRING},
};

static bool is_either(const IrExpr *left, const IrExpr *right, TypeKind kind) {
    return left->type->kind == kind || right->type->kind == kind;
}

static bool are_numbers(const IrExpr *left, const IrExpr *right) {
    return type_has(left->type, TRAIT_NUM) && type_has(right->type, TRAIT_NUM);
}

/* False, after reporting it, if either may be null. */
static bool are_present(Checker *checker, const IrExpr *left, const IrExpr *right) {
    if (!is_either(left, right, TYPE_OPTIONAL)) return true;
    report_maybe_null(checker, left->type->kind == TYPE_OPTIONAL ? left : right);
    return false;
}

static const IrExpr *report_operands(Checker *checker, IrKind kind, const IrExpr *left, const IrExpr *right,
                                     Span span) {
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, span, "`%s` does not work on `%s` and `%s`",
                        OPERATORS[kind].spelling, name_of(checker, left->type), name_of(checker, right->type));
    if (kind >= IR_EQUAL)
        explain_mismatch(checker, diag, right->type, settled_type(checker, left->type));
    else if (is_either(left, right, TYPE_STRING))
        diag_hint(diag, "put a value in text with `\"${x}\"`, or read a number from text with `as`");
    else if (is_either(left, right, TYPE_TIMESTAMP) || is_either(left, right, TYPE_DURATION))
        diag_hint(diag,
                  "a duration such as `5s` adds to a timestamp, multiplies by an `int` and divides by a duration");
    else
        diag_hint(diag, "arithmetic takes numbers, timestamps and durations");
    return build_error(checker, span);
}

static const IrExpr *report_unconstrained(Checker *checker, IrKind kind, const Type *variable, const char *constraint,
                                          Span span) {
    Diag *diag = report(checker, RULE_UNMET_CONSTRAINT, span, "`%s` needs a type that is `%s`, and `%s` need not be",
                        OPERATORS[kind].spelling, constraint, variable->alias);
    diag_hint(diag, "declare it as `%s: %s`", variable->alias, constraint);
    return build_error(checker, span);
}

/* Numbers. */

/* The kind in which two numbers meet. Literals follow the other operand, or else what is expected. */
static TypeKind meeting_kind(const IrExpr *left, const IrExpr *right, const Type *expected) {
    TypeKind wanted = expected ? type_required(expected)->kind : TYPE_INT;
    if (is_either(left, right, TYPE_FLOAT)) return TYPE_FLOAT;
    if (is_either(left, right, TYPE_DECIMAL)) return TYPE_DECIMAL;
    if (is_either(left, right, TYPE_FRACTION_LITERAL)) return wanted == TYPE_DECIMAL ? TYPE_DECIMAL : TYPE_FLOAT;
    return !is_either(left, right, TYPE_INT) && (wanted == TYPE_FLOAT || wanted == TYPE_DECIMAL) ? wanted : TYPE_INT;
}

/* A decimal keeps its own scale. */
static const IrExpr *widen(Checker *checker, const IrExpr *number, TypeKind kind) {
    const Type *type = kind == TYPE_DECIMAL ? type_decimal(checker->types, number->type->scale) : scalar(checker, kind);
    return convert_with(checker, number, type, LEEWAY_WIDEN);
}

static int result_scale(IrKind kind, int left, int right) {
    if (kind == IR_MULTIPLY) return left + right;
    int larger = df_larger_scale(left, right);
    return kind == IR_DIVIDE ? df_larger_scale(larger, DF_LEAST_DIVISION_SCALE) : larger;
}

static const IrExpr *number_arithmetic(Checker *checker, IrKind kind, const IrExpr *left, const IrExpr *right,
                                       const Type *expected, Span span) {
    if ((left->type->traits | right->type->traits) & TRAIT_HAS_VARIABLE) {
        bool keeps_type = left->type == right->type && (kind == IR_ADD || kind == IR_SUBTRACT);
        TypeKind other = is_either(left, right, TYPE_FLOAT) ? TYPE_FLOAT : TYPE_SOME_NUMBER;
        return build_placeholder(checker, keeps_type ? left->type : scalar(checker, other), span);
    }
    TypeKind meeting = meeting_kind(left, right, expected);
    left = widen(checker, left, meeting);
    right = widen(checker, right, meeting);
    if (meeting != TYPE_DECIMAL)
        return BUILD(checker, kind, scalar(checker, kind == IR_DIVIDE ? TYPE_FLOAT : meeting), span, left, right);

    int scale = result_scale(kind, left->type->scale, right->type->scale);
    if (scale <= DF_DECIMAL_DIGITS) return BUILD(checker, kind, type_decimal(checker->types, scale), span, left, right);
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, span,
                        "the product has a scale of %d, and a decimal holds %d digits", scale, DF_DECIMAL_DIGITS);
    diag_hint(diag, "round an operand first, with `as decimal(s)`");
    return build_error(checker, span);
}

static bool may_be(const IrExpr *operand, TypeKind kind) {
    return operand->type->kind == kind || (kind == TYPE_INT && type_has(operand->type, TRAIT_NUM | TRAIT_HAS_VARIABLE));
}

const IrExpr *apply_arithmetic(Checker *checker, IrKind kind, const IrExpr *left, const IrExpr *right,
                               const Type *expected, Span span) {
    if (is_either(left, right, TYPE_ERROR) || !are_present(checker, left, right)) return build_error(checker, span);
    if (are_numbers(left, right)) return number_arithmetic(checker, kind, left, right, expected, span);

    if (left->type->kind == TYPE_INTEGER_LITERAL) left = settle(checker, left);
    if (right->type->kind == TYPE_INTEGER_LITERAL) right = settle(checker, right);
    for (size_t i = 0; i < DF_COUNT(MIXTURES); i++) {
        if (MIXTURES[i].kind != kind || !may_be(left, MIXTURES[i].left) || !may_be(right, MIXTURES[i].right)) continue;
        TypeKind result = MIXTURES[i].result;
        return BUILD(checker, result == TYPE_STRING ? IR_CONCAT : kind, scalar(checker, result), span, left, right);
    }
    const Type *culprit = type_has(left->type, TRAIT_NUM) ? right->type : left->type;
    if (culprit->kind == TYPE_VARIABLE) return report_unconstrained(checker, kind, culprit, "Num", span);
    return report_operands(checker, kind, left, right, span);
}

static const IrExpr *check_negation(Checker *checker, const AstExpr *expr, const Type *expected) {
    const IrExpr *operand = check_loose(checker, expr->operand, expected);
    if (!are_present(checker, operand, operand)) return build_error(checker, expr->span);
    if (type_has(operand->type, TRAIT_NUM | TRAIT_HAS_LOOSE))
        operand = widen(checker, operand, meeting_kind(operand, operand, expected));
    const Type *type = operand->type;
    if (type_has(type, TRAIT_NUM) || type->kind == TYPE_DURATION)
        return BUILD(checker, IR_NEGATE, type, expr->span, operand);
    if (type->kind == TYPE_VARIABLE) return report_unconstrained(checker, IR_SUBTRACT, type, "Num", expr->span);
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, expr->span, "`%s` has no negative", name_of(checker, type));
    diag_hint(diag, "`-` takes a number or a duration, and `!` a `bool`");
    return build_error(checker, expr->span);
}

/* Comparisons. */

static const IrExpr *compare_with_null(Checker *checker, IrKind kind, const IrExpr *other, Span span) {
    const Type *boolean = scalar(checker, TYPE_BOOL);
    if (other->kind == IR_NULL) return build_bool(checker, kind == IR_EQUAL, span);
    /* An attribute can tell that an argument was given, even if only the launch knows its value. */
    if (other->kind == IR_SOME && is_trusted(checker)) return build_bool(checker, kind != IR_EQUAL, span);
    const IrExpr *is_null = BUILD(checker, IR_IS_NULL, boolean, span, build_optional(checker, settle(checker, other)));
    return kind == IR_EQUAL ? is_null : BUILD(checker, IR_NOT, boolean, span, is_null);
}

static void require_order(Checker *checker, IrKind kind, const Type *type, Span span) {
    if (type_has(type, TRAIT_ORD) || is_trusted(checker)) return;
    if (type->kind == TYPE_VARIABLE) {
        report_unconstrained(checker, kind, type, "Ord", span);
        return;
    }
    const Rule *rule = type_has(type, TRAIT_SORTABLE) ? RULE_MAYBE_NULL : RULE_TYPE_MISMATCH;
    Diag *diag = report(checker, rule, span, "values of type `%s` have no order", name_of(checker, type));
    diag_hint(diag, "`%s` takes scalars, and records of them without `?`", OPERATORS[kind].spelling);
}

/* Converts to the type that two operands share, and settles what neither of them decides. */
static void convert_both(Checker *checker, const IrExpr **left, const IrExpr **right, const Type *common) {
    *left = settle(checker, convert_with(checker, *left, common, LEEWAY_WIDEN));
    *right = convert_with(checker, *right, (*left)->type, LEEWAY_WIDEN);
}

const IrExpr *apply_comparison(Checker *checker, IrKind kind, const IrExpr *left, const IrExpr *right, Span span) {
    const Type *boolean = scalar(checker, TYPE_BOOL);
    bool is_ordering = kind != IR_EQUAL && kind != IR_NOT_EQUAL;
    if (is_either(left, right, TYPE_ERROR) ||
        (is_ordering && !is_trusted(checker) && !are_present(checker, left, right)))
        return build_placeholder(checker, boolean, span);
    if (!is_ordering && (left->kind == IR_NULL || right->kind == IR_NULL))
        return compare_with_null(checker, kind, left->kind == IR_NULL ? right : left, span);

    const Type *common = common_type(checker, left->type, right->type, LEEWAY_WIDEN);
    if (!common) return convert(checker, report_operands(checker, kind, left, right, span), boolean);
    if (is_ordering) require_order(checker, kind, common, span);
    if (common->kind == TYPE_DECIMAL) {
        left = widen(checker, left, TYPE_DECIMAL);
        right = widen(checker, right, TYPE_DECIMAL);
    } else {
        convert_both(checker, &left, &right, common);
    }
    return BUILD(checker, kind, boolean, span, left, right);
}

/* The items or keys, as a collection of `type`. */
static const IrExpr *members_as(Checker *checker, const IrExpr *collection, const Type *type) {
    const Type *list = type_list(checker->types, type), *from = collection->type;
    if (from->kind == TYPE_MAP) {
        collection = settle(checker, collection);
        if (collection->type->key == type || type_is_error(collection->type)) return collection;
        const Type *keys = type_list(checker->types, collection->type->key);
        collection = BUILD(checker, IR_KEYS, keys, collection->span, collection);
    }
    const IrExpr *literal = try_convert(checker, collection, list, LEEWAY_WIDEN);
    if (literal) return literal;
    collection = settle(checker, collection);
    if (type_is_error(collection->type)) return collection;
    const IrLocal *item = new_local(checker, "item", collection->type->item);
    const IrExpr *converted = convert_with(checker, build_local(checker, item, collection->span), type, LEEWAY_WIDEN);
    IrExpr *each = BUILD(checker, IR_EACH_MAP, list, collection->span, collection, converted);
    each->local = item;
    return each;
}

const IrExpr *apply_contains(Checker *checker, const IrExpr *item, const IrExpr *collection, Span span) {
    const Type *boolean = scalar(checker, TYPE_BOOL), *type = collection->type;
    if (is_either(item, collection, TYPE_ERROR) || !are_present(checker, collection, collection))
        return build_placeholder(checker, boolean, span);
    if (type->kind != TYPE_LIST && type->kind != TYPE_MAP) {
        Diag *diag = report(checker, RULE_TYPE_MISMATCH, collection->span, "`in` needs a list or a map, but found `%s`",
                            name_of(checker, type));
        diag_hint(diag, type->kind == TYPE_STRING ? "write `contains(text, part)`" : "write the values in brackets");
        return build_placeholder(checker, boolean, span);
    }
    const Type *member = type->key ? type->key : type->item;
    if (item->type->kind == TYPE_OPTIONAL && member->kind != TYPE_OPTIONAL && !type_has(item->type, TRAIT_HAS_LOOSE)) {
        Guard guard = guard_open(checker, item);
        const IrExpr *found = apply_contains(checker, guard.value, collection, span);
        return guard_close(checker, &guard, found, build_bool(checker, false, span));
    }
    const Type *common = common_type(checker, member, item->type, LEEWAY_WIDEN);
    item = settle(checker, convert_with(checker, item, common ? common : settled_type(checker, member), LEEWAY_WIDEN));
    if (!common || type_is_error(item->type)) return build_placeholder(checker, boolean, span);
    return BUILD(checker, IR_CONTAINS, boolean, span, item, members_as(checker, collection, item->type));
}

/* Optionals. */

/* For an operator that passes its operand's type on, and so cannot leave it loose. */
static const IrExpr *settle_towards(Checker *checker, const IrExpr *value, const Type *expected) {
    if (!expected || !type_has(value->type, TRAIT_HAS_LOOSE)) return settle(checker, value);
    const IrExpr *converted = try_convert(checker, value, expected, LEEWAY_NONE);
    return converted ? converted : settle(checker, value);
}

static const IrExpr *check_coalesce(Checker *checker, const AstExpr *expr, const Type *expected) {
    const IrExpr *optional = check_loose(checker, expr->binary.left, NULL);
    const Type *present = type_required(optional->type);
    bool guides = !type_has(present, TRAIT_HAS_LOOSE);
    const IrExpr *fallback = check_loose(checker, expr->binary.right, guides ? present : expected);
    const Type *type = require_common_type(checker, present, fallback->type, "the sides of `??`", fallback->span);
    fallback = settle_towards(checker, convert(checker, fallback, type), expected);
    optional = convert(checker, optional, type_optional(checker->types, fallback->type));
    return BUILD(checker, IR_COALESCE, fallback->type, expr->span, optional, fallback);
}

static const IrExpr *check_try(Checker *checker, const AstExpr *expr, const Type *expected) {
    const IrExpr *value = settle_towards(checker, check_loose(checker, expr->operand, expected), expected);
    value = build_optional(checker, value);
    return BUILD(checker, IR_TRY, value->type, expr->span, value);
}

static const IrExpr *check_unwrap(Checker *checker, const AstExpr *expr) {
    const IrExpr *value = check_settled(checker, expr->operand);
    return value->type->kind == TYPE_OPTIONAL ? BUILD(checker, IR_UNWRAP, value->type->item, expr->span, value) : value;
}

static const IrExpr *check_binary(Checker *checker, const AstExpr *expr, const Type *expected) {
    bool is_arithmetic = expr->kind >= AST_ADD;
    if (!is_arithmetic || (expected && !type_has(type_required(expected), TRAIT_NUM))) expected = NULL;
    /* A float is reached by widening anyway, and integers should stay exact until then. */
    const Type *inner = expected && type_required(expected)->kind == TYPE_DECIMAL ? expected : NULL;
    const IrExpr *left = check_loose(checker, expr->binary.left, inner);
    const IrExpr *right = check_loose(checker, expr->binary.right, inner);
    if (expr->kind == AST_IN) return apply_contains(checker, left, right, expr->span);

    IrKind kind = IR_ADD;
    while (OPERATORS[kind].syntax != expr->kind) kind++;
    if (is_arithmetic) return apply_arithmetic(checker, kind, left, right, expected, expr->span);
    return apply_comparison(checker, kind, left, right, expr->span);
}

const IrExpr *check_operator(Checker *checker, const AstExpr *expr, const Type *expected) {
    switch (expr->kind) {
    case AST_CAST: return check_cast(checker, expr);
    case AST_NEGATE: return check_negation(checker, expr, expected);
    case AST_TRY: return check_try(checker, expr, expected);
    case AST_UNWRAP: return check_unwrap(checker, expr);
    case AST_COALESCE: return check_coalesce(checker, expr, expected);
    default: return check_binary(checker, expr, expected);
    }
}
