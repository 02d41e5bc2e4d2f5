#include "compiler/checker/numbers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <dflow/decimal.h>

#include "compiler/checker/build.h"
#include "compiler/checker/findings.h"

enum { LARGEST_EXPONENT = 1 << 24 };

/* The number is its digits, taken as an integer, divided by ten to this power. */
static long written_scale(const char *text) {
    const char *point = strchr(text, '.'), *mark = strpbrk(text, "eE");
    long exponent = mark ? strtol(mark + 1, NULL, 10) : 0;
    if (exponent > LARGEST_EXPONENT || exponent < -LARGEST_EXPONENT)
        exponent = exponent > 0 ? LARGEST_EXPONENT : -LARGEST_EXPONENT;
    return (point ? (long)strspn(point + 1, "0123456789") : 0) - exponent;
}

static bool append_digit(df_decimal *value, int digit) {
    if (*value >= df_decimal_power_of_ten(DF_DECIMAL_DIGITS - 1)) return false;
    *value = *value * 10 + digit;
    return true;
}

static bool parse_decimal(const char *text, int scale, df_decimal *value) {
    bool is_negative = *text == '-';
    const char *digits = text + is_negative;
    size_t size = strspn(digits, "0123456789.");
    long surplus = written_scale(text) - scale;
    long kept = (long)size - (memchr(digits, '.', size) != NULL) - surplus;
    *value = 0;
    for (size_t i = 0; i < size; i++) {
        if (digits[i] == '.') continue;
        if (kept-- > 0 ? !append_digit(value, digits[i] - '0') : digits[i] != '0') return false;
    }
    for (; surplus < 0 && *value; surplus++) {
        if (!append_digit(value, 0)) return false;
    }
    if (is_negative) *value = -*value;
    return true;
}

const IrExpr *number_literal(Checker *checker, const AstExpr *literal) {
    const char *text = literal->number.text;
    const Type *type = scalar(checker, TYPE_INTEGER_LITERAL);
    if (literal->kind == AST_FRACTION) {
        long scale = written_scale(text);
        scale = scale < 0 ? 0 : scale > DF_DECIMAL_DIGITS ? DF_DECIMAL_DIGITS : scale;
        type = type_intern(checker->types, (Type){.kind = TYPE_FRACTION_LITERAL, .scale = (int)scale});
    }
    IrExpr *expr = build_leaf(checker, IR_CONSTANT, type, literal->span);
    expr->constant.text = (df_str){text, strlen(text)};
    return expr;
}

const IrExpr *literal_as(Checker *checker, const IrExpr *literal, const Type *type) {
    const char *text = literal->constant.text.data;
    bool is_integer = literal->type->kind == TYPE_INTEGER_LITERAL;
    IrExpr *expr = build_leaf(checker, IR_CONSTANT, type, literal->span);
    switch ((int)type->kind) {
    case TYPE_INT:
        errno = 0;
        expr->constant.integer = strtoll(text, NULL, 10);
        return is_integer && errno == 0 ? expr : NULL;
    case TYPE_FLOAT: expr->constant.real = strtod(text, NULL); return expr;
    case TYPE_DECIMAL: return parse_decimal(text, type->scale, &expr->constant.decimal) ? expr : NULL;
    case TYPE_FRACTION_LITERAL: expr->constant = literal->constant; return expr;
    default: return is_integer ? build_placeholder(checker, type, literal->span) : NULL;
    }
}

void report_unfit_literal(Checker *checker, const IrExpr *literal, const Type *type) {
    Diag *diag = report(checker, RULE_TYPE_MISMATCH, literal->span, "%s does not fit `%s`",
                        quoted(checker, literal->span), name_of(checker, type));
    if (type->kind == TYPE_INT)
        diag_hint(diag, "an `int` has 64 bits; `decimal(0)` holds 38 digits");
    else
        diag_hint(diag, "that type holds %d digits before the point and %d after it", DF_DECIMAL_DIGITS - type->scale,
                  type->scale);
}
