/* Arithmetic on int and float that faults where C would wrap or give NaN or infinity. Timestamps and durations are ints
 * of microseconds, and use the same functions.
 *
 * What can fault takes the context first and the result last, and returns false after `df_fault`. */
#pragma once

#include <dflow/context.h>

/* Each starts a fault that shows the operation, such as "+". */
DF_COLD void df_fault_int_overflow(df_context *context, int64_t left, const char *operation, int64_t right);
DF_COLD void df_fault_float(df_context *context, double left, const char *operation, double right);
DF_COLD void df_fault_float_call(df_context *context, const char *function, double argument);
DF_COLD void df_fault_float_to_int(df_context *context, double value);
DF_COLD void df_fault_division_by_zero(df_context *context);

/* Gives `holds`, after calling `fault` if it is false. The compiler sees that a fault never carries on. */
#define DF_CHECK(holds, fault) (DF_LIKELY(holds) || ((fault), false))

DF_INLINE bool df_int_add(df_context *context, int64_t left, int64_t right, int64_t *result) {
    return DF_CHECK(!__builtin_add_overflow(left, right, result), df_fault_int_overflow(context, left, "+", right));
}

DF_INLINE bool df_int_subtract(df_context *context, int64_t left, int64_t right, int64_t *result) {
    return DF_CHECK(!__builtin_sub_overflow(left, right, result), df_fault_int_overflow(context, left, "-", right));
}

DF_INLINE bool df_int_multiply(df_context *context, int64_t left, int64_t right, int64_t *result) {
    return DF_CHECK(!__builtin_mul_overflow(left, right, result), df_fault_int_overflow(context, left, "*", right));
}

DF_INLINE bool df_int_negate(df_context *context, int64_t value, int64_t *result) {
    return df_int_subtract(context, 0, value, result);
}

DF_INLINE bool df_int_abs(df_context *context, int64_t value, int64_t *result) {
    *result = value;
    return value >= 0 || df_int_negate(context, value, result);
}

/* `/` */
DF_INLINE bool df_int_divide(df_context *context, int64_t left, int64_t right, double *result) {
    if (!DF_CHECK(right != 0, df_fault_division_by_zero(context))) return false;
    *result = (double)left / (double)right + 0.0; /* Adding zero turns -0.0 into 0.0. */
    return true;
}

/* `div` */
DF_INLINE bool df_int_quotient(df_context *context, int64_t left, int64_t right, int64_t *result) {
    if (!DF_CHECK(right != 0, df_fault_division_by_zero(context))) return false;
    if (DF_UNLIKELY(right == -1)) return df_int_negate(context, left, result);
    *result = left / right;
    return true;
}

DF_INLINE bool df_int_remainder(df_context *context, int64_t left, int64_t right, int64_t *result) {
    if (!DF_CHECK(right != 0, df_fault_division_by_zero(context))) return false;
    *result = right == -1 ? 0 : left % right;
    return true;
}

/* Half away from zero. Only negative `digits` change an int. */
bool df_int_round(df_context *context, int64_t value, int64_t digits, int64_t *result);

DF_INLINE bool df_float_add(df_context *context, double left, double right, double *result) {
    *result = left + right;
    return DF_CHECK(__builtin_isfinite(*result), df_fault_float(context, left, "+", right));
}

DF_INLINE bool df_float_subtract(df_context *context, double left, double right, double *result) {
    *result = left - right;
    return DF_CHECK(__builtin_isfinite(*result), df_fault_float(context, left, "-", right));
}

DF_INLINE bool df_float_multiply(df_context *context, double left, double right, double *result) {
    *result = left * right;
    return DF_CHECK(__builtin_isfinite(*result), df_fault_float(context, left, "*", right));
}

DF_INLINE bool df_float_divide(df_context *context, double left, double right, double *result) {
    *result = left / right;
    return DF_CHECK(__builtin_isfinite(*result), df_fault_float(context, left, "/", right));
}

bool df_float_quotient(df_context *context, double left, double right, double *result);
bool df_float_remainder(df_context *context, double left, double right, double *result);

DF_INLINE double df_float_abs(double value) { return __builtin_fabs(value); }
DF_INLINE double df_float_floor(double value) { return __builtin_floor(value) + 0.0; }
DF_INLINE double df_float_ceil(double value) { return __builtin_ceil(value) + 0.0; }

/* Rounds the number as it is printed, half away from zero: 2.675 gives 2.68, though in binary it is a little less. */
bool df_float_round(df_context *context, double value, int64_t digits, double *result);

DF_INLINE bool df_float_sqrt(df_context *context, double value, double *result) {
    if (!DF_CHECK(value >= 0, df_fault_float_call(context, "sqrt", value))) return false;
    *result = __builtin_sqrt(value);
    return true;
}

bool df_float_pow(df_context *context, double base, double exponent, double *result);
bool df_float_log(df_context *context, double value, double *result);

/* Truncates. */
DF_INLINE bool df_float_to_int(df_context *context, double value, int64_t *result) {
    if (!DF_CHECK(value >= -0x1p63 && value < 0x1p63, df_fault_float_to_int(context, value))) return false;
    *result = (int64_t)value;
    return true;
}
