#include "compiler/graph/primitives.h"

#include <dflow/convert.h>
#include <dflow/decimal.h>

/* Outside conversions, INT stands for timestamps and durations too. An operation of one operand repeats its kind. */
// clang-format off
#define PRIMITIVES(X) \
    X(NEGATE,    INT,     INT,     INT,     numbers, FAULTS, df_int_negate(context, left, result)) \
    X(ADD,       INT,     INT,     INT,     numbers, FAULTS, df_int_add(context, left, right, result)) \
    X(SUBTRACT,  INT,     INT,     INT,     numbers, FAULTS, df_int_subtract(context, left, right, result)) \
    X(MULTIPLY,  INT,     INT,     INT,     numbers, FAULTS, df_int_multiply(context, left, right, result)) \
    X(DIVIDE,    INT,     INT,     FLOAT,   numbers, FAULTS, df_int_divide(context, left, right, result)) \
    X(QUOTIENT,  INT,     INT,     INT,     numbers, FAULTS, df_int_quotient(context, left, right, result)) \
    X(REMAINDER, INT,     INT,     INT,     numbers, FAULTS, df_int_remainder(context, left, right, result)) \
    X(ABS,       INT,     INT,     INT,     numbers, FAULTS, df_int_abs(context, left, result)) \
    X(FLOOR,     INT,     INT,     INT,     numbers, GIVES,  left) \
    X(CEIL,      INT,     INT,     INT,     numbers, GIVES,  left) \
    X(ROUND,     INT,     INT,     INT,     numbers, FAULTS, df_int_round(context, left, right, result)) \
    \
    X(NEGATE,    FLOAT,   FLOAT,   FLOAT,   numbers, GIVES,  (-left)) \
    X(ADD,       FLOAT,   FLOAT,   FLOAT,   numbers, FAULTS, df_float_add(context, left, right, result)) \
    X(SUBTRACT,  FLOAT,   FLOAT,   FLOAT,   numbers, FAULTS, df_float_subtract(context, left, right, result)) \
    X(MULTIPLY,  FLOAT,   FLOAT,   FLOAT,   numbers, FAULTS, df_float_multiply(context, left, right, result)) \
    X(DIVIDE,    FLOAT,   FLOAT,   FLOAT,   numbers, FAULTS, df_float_divide(context, left, right, result)) \
    X(QUOTIENT,  FLOAT,   FLOAT,   FLOAT,   numbers, FAULTS, df_float_quotient(context, left, right, result)) \
    X(REMAINDER, FLOAT,   FLOAT,   FLOAT,   numbers, FAULTS, df_float_remainder(context, left, right, result)) \
    X(ABS,       FLOAT,   FLOAT,   FLOAT,   numbers, GIVES,  df_float_abs(left)) \
    X(FLOOR,     FLOAT,   FLOAT,   FLOAT,   numbers, GIVES,  df_float_floor(left)) \
    X(CEIL,      FLOAT,   FLOAT,   FLOAT,   numbers, GIVES,  df_float_ceil(left)) \
    X(ROUND,     FLOAT,   INT,     FLOAT,   numbers, FAULTS, df_float_round(context, left, right, result)) \
    \
    X(NEGATE,    DECIMAL, DECIMAL, DECIMAL, decimal, GIVES,  (-(df_decimal)left)) \
    X(ADD,       DECIMAL, DECIMAL, DECIMAL, decimal, FAULTS, df_decimal_add(context, left, left_scale, right, right_scale, result)) \
    X(SUBTRACT,  DECIMAL, DECIMAL, DECIMAL, decimal, FAULTS, df_decimal_subtract(context, left, left_scale, right, right_scale, result)) \
    X(MULTIPLY,  DECIMAL, DECIMAL, DECIMAL, decimal, FAULTS, df_decimal_multiply(context, left, left_scale, right, right_scale, result)) \
    X(DIVIDE,    DECIMAL, DECIMAL, DECIMAL, decimal, FAULTS, df_decimal_divide(context, left, left_scale, right, right_scale, result)) \
    X(QUOTIENT,  DECIMAL, DECIMAL, DECIMAL, decimal, FAULTS, df_decimal_quotient(context, left, left_scale, right, right_scale, result)) \
    X(REMAINDER, DECIMAL, DECIMAL, DECIMAL, decimal, FAULTS, df_decimal_remainder(context, left, left_scale, right, right_scale, result)) \
    X(ABS,       DECIMAL, DECIMAL, DECIMAL, decimal, GIVES,  df_decimal_abs(left)) \
    X(FLOOR,     DECIMAL, DECIMAL, DECIMAL, decimal, FAULTS, df_decimal_floor(context, left, left_scale, result)) \
    X(CEIL,      DECIMAL, DECIMAL, DECIMAL, decimal, FAULTS, df_decimal_ceil(context, left, left_scale, result)) \
    X(ROUND,     DECIMAL, INT,     DECIMAL, decimal, FAULTS, df_decimal_round(context, left, left_scale, right, result)) \
    \
    X(CONVERT, INT,       INT,       FLOAT,     numbers, GIVES,  ((double)left)) \
    X(CONVERT, INT,       INT,       DECIMAL,   decimal, FAULTS, df_decimal_rescale(context, left, 0, result_scale, result)) \
    X(CONVERT, FLOAT,     FLOAT,     INT,       numbers, FAULTS, df_float_to_int(context, left, result)) \
    X(CONVERT, FLOAT,     FLOAT,     DECIMAL,   decimal, FAULTS, df_float_to_decimal(context, left, result_scale, result)) \
    X(CONVERT, DECIMAL,   DECIMAL,   INT,       decimal, FAULTS, df_decimal_to_int(context, left, left_scale, result)) \
    X(CONVERT, DECIMAL,   DECIMAL,   FLOAT,     decimal, GIVES,  df_decimal_to_float(left, left_scale)) \
    X(CONVERT, DECIMAL,   DECIMAL,   DECIMAL,   decimal, FAULTS, df_decimal_rescale(context, left, left_scale, result_scale, result)) \
    \
    X(CONVERT, BOOL,      BOOL,      STRING,    convert, GIVES,  df_bool_to_str(context, left)) \
    X(CONVERT, INT,       INT,       STRING,    convert, GIVES,  df_int_to_str(context, left)) \
    X(CONVERT, FLOAT,     FLOAT,     STRING,    convert, GIVES,  df_float_to_str(context, left)) \
    X(CONVERT, DECIMAL,   DECIMAL,   STRING,    convert, GIVES,  df_decimal_to_str(context, left, left_scale)) \
    X(CONVERT, TIMESTAMP, TIMESTAMP, STRING,    convert, GIVES,  df_timestamp_to_str(context, left)) \
    X(CONVERT, DURATION,  DURATION,  STRING,    convert, GIVES,  df_duration_to_str(context, left)) \
    X(CONVERT, BYTES,     BYTES,     STRING,    convert, FAULTS, df_bytes_to_str(context, left, result)) \
    \
    X(CONVERT, STRING,    STRING,    BOOL,      convert, FAULTS, df_str_to_bool(context, left, result)) \
    X(CONVERT, STRING,    STRING,    INT,       convert, FAULTS, df_str_to_int(context, left, result)) \
    X(CONVERT, STRING,    STRING,    FLOAT,     convert, FAULTS, df_str_to_float(context, left, result)) \
    X(CONVERT, STRING,    STRING,    DECIMAL,   convert, FAULTS, df_str_to_decimal(context, left, result_scale, result)) \
    X(CONVERT, STRING,    STRING,    TIMESTAMP, convert, FAULTS, df_str_to_timestamp(context, left, result)) \
    X(CONVERT, STRING,    STRING,    DURATION,  convert, FAULTS, df_str_to_duration(context, left, result)) \
    X(CONVERT, STRING,    STRING,    BYTES,     strings, GIVES,  left)
// clang-format on

typedef bool C_BOOL;
typedef int64_t C_INT, C_TIMESTAMP, C_DURATION;
typedef double C_FLOAT;
typedef df_decimal C_DECIMAL;
typedef df_str C_STRING, C_BYTES;

#define RUN_FAULTS(expression) (expression)
#define RUN_GIVES(expression) (*result = (expression), true)
enum { GIVES, FAULTS };

#define DEFINE(kind, L, R, RESULT, header, manner, expression)                                                 \
    static bool run_##kind##_##L##_##RESULT(df_context *context, const PrimitiveCall *call) {                  \
        C_##L left = *(const C_##L *)call->left;                                                               \
        C_##R right = *(const C_##R *)call->right;                                                             \
        C_##RESULT *result = call->result;                                                                     \
        int left_scale = call->left_scale, right_scale = call->right_scale, result_scale = call->result_scale; \
        (void)context, (void)right, (void)left_scale, (void)right_scale, (void)result_scale;                   \
        return RUN_##manner(expression);                                                                       \
    }
PRIMITIVES(DEFINE)

#define ROW(kind, L, R, RESULT, header, manner, expression) \
    {IR_##kind, TYPE_##L, TYPE_##RESULT, {#expression, "dflow/" #header ".h", manner, run_##kind##_##L##_##RESULT}},

static const struct {
    IrKind kind;
    TypeKind left, result;
    Primitive primitive;
} rows[] = {PRIMITIVES(ROW)};

static TypeKind kind_in(const IrExpr *expr, const Type *type) {
    bool is_time = type->kind == TYPE_TIMESTAMP || type->kind == TYPE_DURATION;
    return is_time && expr->kind != IR_CONVERT ? TYPE_INT : type->kind;
}

const Primitive *primitive_of(const IrExpr *expr) {
    TypeKind left = kind_in(expr, expr->operands.items[0]->type), result = kind_in(expr, expr->type);
    for (size_t i = 0; i < DF_COUNT(rows); i++)
        if (rows[i].kind == expr->kind && rows[i].left == left && rows[i].result == result) return &rows[i].primitive;
    return NULL;
}
