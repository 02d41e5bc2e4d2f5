/* Arithmetic. Both engines raise an error when an int or a decimal overflows; all else needs a guard. */
#include <dflow/decimal.h>

#include "compiler/emit_sql/values/values.h"

static const char *const signs[] = {[IR_ADD] = "+", [IR_SUBTRACT] = "-", [IR_MULTIPLY] = "*", [IR_DIVIDE] = "/"};

static bool is_nonzero(Sql value) {
    if (!value.constant) return false;
    if (value.type->kind == TYPE_FLOAT) return value.constant->constant.real != 0;
    return value.type->kind == TYPE_DECIMAL ? value.constant->constant.decimal : value.constant->constant.integer;
}

static Sql divisor(Writer *writer, Sql value) {
    if (is_nonzero(value)) return value;
    value = sql_share(writer, value);
    sql_guard(writer, SQL(writer, writer->boolean, "$1 = 0", value), "division by zero");
    return value;
}

static Sql cast(Writer *writer, Sql value, const Type *type) {
    return sql_raising(writer, type, "$1::$T", "TRY_CAST($1 AS $T) IS NULL", value, sql_syntax(""));
}

/* Ints, timestamps and durations. */

static Sql combine_ints(Writer *writer, const Type *type, const char *sign, Sql left, Sql right) {
    const char *overflows =
        TEXT(writer, "TRY_CAST($1::%s %s $2 AS BIGINT) IS NULL", writer->dialect->wide_int_type, sign);
    Sql bare_left = right.constant ? left : sql_bare(writer, left);
    return sql_raising(writer, type, TEXT(writer, "$1 %s $2", sign), overflows, bare_left, sql_bare(writer, right));
}

static Sql divide_ints(Writer *writer, const IrExpr *expr, Sql left, Sql right) {
    const Type *type = expr->type;
    bool may_be_minus_one = !right.constant || right.constant->constant.integer == -1;
    right = sql_bare(writer, divisor(writer, right));
    if (expr->kind == IR_DIVIDE) return SQL(writer, type, "$1::DOUBLE / $2 + 0e0", left, right);
    if (expr->kind == IR_REMAINDER)
        return SQL(writer, type, may_be_minus_one ? "$1 % CASE WHEN $2 = -1 THEN 1 ELSE $2 END" : "$1 % $2", left,
                   right);
    if (!may_be_minus_one) return SQL(writer, type, writer->dialect->quotient, left, right);
    return sql_raising(writer, type, writer->dialect->quotient, "$1 < -9223372036854775807 AND $2 = -1", left, right);
}

static Sql int_arithmetic(Writer *writer, const IrExpr *expr, Sql left, Sql right) {
    switch (expr->kind) {
    case IR_NEGATE:
    case IR_ABS:
        return sql_raising(writer, expr->type, expr->kind == IR_ABS ? "abs($1)" : "-$1", "$1 < -9223372036854775807",
                           left, sql_syntax(""));
    case IR_FLOOR:
    case IR_CEIL: return left;
    case IR_DIVIDE ... IR_REMAINDER: return divide_ints(writer, expr, left, right);
    default: return combine_ints(writer, expr->type, signs[expr->kind], left, right);
    }
}

Sql sql_floor_divide(Writer *writer, Sql value, int64_t divisor) {
    value = sql_share(writer, value);
    Sql by = sql_number(writer, divisor),
        truncated = SQL(writer, writer->integer, writer->dialect->quotient, value, by);
    return SQL(writer, writer->integer, "$1 - ($2 % $3 < 0)::INT", truncated, value, by);
}

/* Floats. */

Sql sql_finite(Writer *writer, Sql value) {
    value = sql_share(writer, value);
    sql_guard(writer, SQL(writer, writer->boolean, writer->dialect->is_not_finite, value), "overflow of a float");
    return value;
}

/* What is not finite stays so through these operations, so one guard after them all is enough. */
static Sql unguarded_float(Writer *writer, const IrExpr *expr, bool is_root) {
    bool is_chained = expr->kind >= IR_ADD && expr->kind <= IR_DIVIDE && expr->operands.items[0]->type == expr->type;
    if (!is_root && (!is_chained || fold(writer->request.folder, expr).outcome != FOLD_UNKNOWN))
        return sql_expr(writer, expr);
    Sql left = unguarded_float(writer, expr->operands.items[0], false);
    Sql right = expr->kind == IR_DIVIDE ? divisor(writer, sql_expr(writer, expr->operands.items[1]))
                                        : unguarded_float(writer, expr->operands.items[1], false);
    return SQL(writer, expr->type, TEXT(writer, "$1 %s $2", signs[expr->kind]), left, right);
}

/* Adding zero turns -0.0 into 0.0. */
static Sql whole_float(Writer *writer, const char *form, Sql value) {
    return SQL(writer, writer->real, "$1 + 0e0", SQL(writer, writer->real, form, value));
}

static Sql float_arithmetic(Writer *writer, const IrExpr *expr, Sql left, Sql right) {
    const Dialect *dialect = writer->dialect;
    switch (expr->kind) {
    case IR_NEGATE: return SQL(writer, expr->type, "-$1", left);
    case IR_ABS: return SQL(writer, expr->type, "abs($1)", left);
    case IR_FLOOR: return whole_float(writer, dialect->float_floor, left);
    case IR_CEIL: return whole_float(writer, dialect->float_ceil, left);
    case IR_REMAINDER: return SQL(writer, expr->type, "$1 % $2 + 0e0", left, divisor(writer, right));
    default:
        return whole_float(writer, dialect->float_trunc,
                           sql_finite(writer, SQL(writer, expr->type, "$1 / $2", left, divisor(writer, right))));
    }
}

/* Decimals. */

static Sql rescale(Writer *writer, Sql value, int scale) {
    return value.type->scale == scale ? value : SQL(writer, type_decimal(writer->types, scale), "$1::$T", value);
}

/* Floats tell well enough. What is too close to call is left to raise an error, and so is never taken for null. */
static const char *decimal_overflows(Writer *writer, const char *sign, const Type *type) {
    return TEXT(writer, "abs($1::DOUBLE %s $2::DOUBLE) > 1.00000000000001e%d", sign, DF_DECIMAL_DIGITS - type->scale);
}

/* Here the operands have the result's scale. */
static const char *sum_overflows(Writer *writer, IrKind kind, const Type *type) {
    IrExpr largest = {IR_CONSTANT, type, .constant.decimal = df_decimal_power_of_ten(DF_DECIMAL_DIGITS) - 1};
    return TEXT(writer, "($1 < 0) %s ($2 < 0) AND abs($1) > %s - abs($2)", kind == IR_ADD ? "=" : "<>",
                sql_literal(writer, &largest).text);
}

static Sql divide_decimals(Writer *writer, const IrExpr *expr, Sql left, Sql right) {
    const Type *type = expr->type;
    if (expr->kind == IR_REMAINDER) return SQL(writer, type, "($1 % $2)::$T", left, right);
    const char *overflows = decimal_overflows(writer, "/", type);
    if (expr->kind == IR_QUOTIENT)
        return sql_raising(writer, type, writer->dialect->decimal_quotient, overflows, left, right);
    if (type->scale > writer->dialect->most_division_scale)
        return sql_refuse(writer, type, "divide decimals to more than %d digits", writer->dialect->most_division_scale);
    Sql power = sql_syntax(TEXT(writer, "1%0*d", type->scale, 0));
    Sql unit = sql_syntax(TEXT(writer, "0.%0*d", type->scale, 1));
    const char *form = SYNTAX(writer, writer->dialect->decimal_divide, sql_syntax("$1"), sql_syntax("$2"), power, unit,
                              sql_syntax(sql_type(writer, type)));
    return sql_raising(writer, type, form, overflows, left, right);
}

static Sql decimal_arithmetic(Writer *writer, const IrExpr *expr, Sql left, Sql right) {
    const Type *type = expr->type;
    switch (expr->kind) {
    case IR_NEGATE: return SQL(writer, type, "-$1", left);
    case IR_ABS: return SQL(writer, type, "abs($1)", left);
    case IR_FLOOR: return cast(writer, SQL(writer, type, "floor($1)", left), type);
    case IR_CEIL: return cast(writer, SQL(writer, type, "ceil($1)", left), type);
    case IR_MULTIPLY: break;
    default:
        if (expr->kind >= IR_DIVIDE) right = divisor(writer, right);
        left = rescale(writer, left, df_larger_scale(left.type->scale, right.type->scale));
        right = rescale(writer, right, left.type->scale);
    }
    if (expr->kind >= IR_DIVIDE) return divide_decimals(writer, expr, left, right);
    const char *overflows =
        expr->kind == IR_MULTIPLY ? decimal_overflows(writer, "*", type) : sum_overflows(writer, expr->kind, type);
    return sql_raising(writer, type, TEXT(writer, "$1 %s $2", signs[expr->kind]), overflows, left, right);
}

/* `value` is the same number as a float. */
static Sql castable_text(Writer *writer, Sql text, Sql value, int scale) {
    return SQL(writer, writer->string, writer->dialect->decimal_text, text, value,
               sql_syntax(TEXT(writer, "1e-%d", scale + 1)));
}

Sql sql_decimal_of_text(Writer *writer, Sql text, const Type *type) {
    text = sql_share(writer, text);
    return cast(writer, castable_text(writer, text, SQL(writer, writer->real, "$1::DOUBLE", text), type->scale), type);
}

static Sql float_as_printed(Writer *writer, Sql value, int scale) {
    return castable_text(writer, SQL(writer, writer->string, "$1::$T", value), value, scale);
}

/* A float is rounded as it is printed. */
static Sql round_float(Writer *writer, Sql value, int digits) {
    value = sql_share(writer, value);
    int scale = digits > 0 ? digits : 0;
    Sql kept = digits < 0 ? SQL(writer, writer->real, writer->dialect->float_trunc, value) : value;
    Sql exact = SQL(writer, type_decimal(writer->types, scale), "$1::$T", float_as_printed(writer, kept, scale));
    Sql rounded = SQL(writer, writer->real, writer->dialect->float_round, value, sql_number(writer, digits), exact);
    return SQL(writer, writer->real, "$1 + 0e0", rounded);
}

static Sql write_round(Writer *writer, Sql value, Sql wanted) {
    enum { MOST_DIGITS = 20 };
    const Type *type = value.type;
    const IrExpr *constant = sql_require_constant(writer, wanted, "a number of `digits`");
    int64_t digits = constant ? constant->constant.integer : 0;
    if (type->kind != TYPE_FLOAT && digits >= type->scale) return value;
    if (digits < -MOST_DIGITS || (digits > MOST_DIGITS && type->kind == TYPE_FLOAT))
        return sql_refuse(writer, type, "round further than %d digits from the point", MOST_DIGITS);
    if (type->kind == TYPE_FLOAT) return round_float(writer, value, (int)digits);
    if (type->kind == TYPE_INT) value = SQL(writer, type, "$1::DECIMAL(38,0)", value);
    return cast(writer, SQL(writer, type, "round($1, $2)", value, sql_number(writer, digits)), type);
}

Sql sql_arithmetic(Writer *writer, const IrExpr *expr) {
    TypeKind kind = expr->operands.items[0]->type->kind;
    if (kind == TYPE_FLOAT && expr->kind >= IR_ADD && expr->kind <= IR_DIVIDE)
        return sql_finite(writer, unguarded_float(writer, expr, true));
    Sql left = sql_expr(writer, expr->operands.items[0]);
    Sql right = expr->operands.count > 1 ? sql_expr(writer, expr->operands.items[1]) : left;
    if (expr->kind == IR_ROUND) return write_round(writer, left, right);
    if (kind == TYPE_FLOAT) return float_arithmetic(writer, expr, left, right);
    return (kind == TYPE_DECIMAL ? decimal_arithmetic : int_arithmetic)(writer, expr, left, right);
}

/* DuckDB's cast lets a 39th digit through. */
static Sql decimal_of_float(Writer *writer, Sql value, const Type *type) {
    value = sql_share(writer, value);
    const char *overflows = TEXT(writer, "abs($1) >= 1e%d", DF_DECIMAL_DIGITS - type->scale);
    sql_guard(writer, SQL(writer, writer->boolean, overflows, value), "overflow: the float does not fit the decimal");
    return cast(writer, float_as_printed(writer, value, type->scale), type);
}

Sql sql_convert_number(Writer *writer, Sql value, const Type *type) {
    TypeKind from = value.type->kind;
    /* Only by way of its text does a decimal give the nearest float. */
    if (type->kind == TYPE_FLOAT && from == TYPE_DECIMAL)
        return SQL(writer, type, "$1::$T", SQL(writer, writer->string, "$1::$T", value));
    if (type->kind == TYPE_FLOAT || (from == TYPE_INT && type->scale < DF_DECIMAL_DIGITS - DF_INT_DIGITS))
        return SQL(writer, type, "$1::$T", value);
    if (type->kind == TYPE_DECIMAL) return (from == TYPE_FLOAT ? decimal_of_float : cast)(writer, value, type);
    if (from == TYPE_DECIMAL)
        return cast(writer, SQL(writer, value.type, "CASE WHEN $1 < 0 THEN ceil($1) ELSE floor($1) END", value), type);
    value = sql_share(writer, value);
    sql_guard(writer, SQL(writer, writer->boolean, "$1 < -9223372036854775808e0 OR $1 >= 9223372036854775808e0", value),
              "overflow: the float does not fit an int");
    return SQL(writer, type, "$1::$T", SQL(writer, value.type, writer->dialect->float_trunc, value));
}
