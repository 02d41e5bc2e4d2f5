/* Exact decimals of 38 digits. Each operand is followed by its scale, 0 to 38. With constant scales and operands that
 * fit 64 bits, the inline paths come to a few instructions; the `wide` functions take any operands. Faults are as in
 * numbers.h. An int is a decimal of scale 0 as it stands, and negating cannot fault. */
#pragma once

#include <dflow/numbers.h>
#include <dflow/words.h>

enum { DF_DECIMAL_DIGITS = 38, DF_LEAST_DIVISION_SCALE = 6, DF_INT_DIGITS = 18 };

/* For 0 to 38. */
DF_INLINE df_decimal df_decimal_power_of_ten(int exponent) {
    if (exponent <= 19) return df_power_of_ten(exponent);
    return (df_decimal)df_power_of_ten(19) * df_power_of_ten(exponent - 19);
}

DF_INLINE bool df_decimal_fits(df_decimal value) {
    unsigned __int128 largest = (unsigned __int128)df_decimal_power_of_ten(DF_DECIMAL_DIGITS) - 1;
    return (unsigned __int128)value + largest <= 2 * largest;
}

DF_INLINE bool df_decimal_is_small(df_decimal value) { return value == (int64_t)value; }
DF_INLINE int df_larger_scale(int left, int right) { return left > right ? left : right; }

/* Raises `*value` from one scale to another, if that is cheap and sure to fit. */
DF_INLINE bool df_decimal_raise(df_decimal *value, int from, int to) {
    if (from == to) return true;
    if (to - from > DF_INT_DIGITS || DF_UNLIKELY(!df_decimal_is_small(*value))) return false;
    *value = (df_decimal)(int64_t)*value * (int64_t)df_power_of_ten(to - from);
    return true;
}

typedef bool df_decimal_operation(df_context *context, df_decimal left, int left_scale, df_decimal right,
                                  int right_scale, df_decimal *result);

df_decimal_operation df_decimal_add_wide, df_decimal_multiply_wide;

/* Keeps the address of `*result` from escaping, so that it can stay in registers. */
DF_INLINE bool df_decimal_call(df_decimal_operation *operation, df_context *context, df_decimal left, int left_scale,
                               df_decimal right, int right_scale, df_decimal *result) {
    df_decimal value = 0;
    bool done = operation(context, left, left_scale, right, right_scale, &value);
    *result = value;
    return done;
}

/* The result has the larger scale. */
DF_INLINE bool df_decimal_add(df_context *context, df_decimal left, int left_scale, df_decimal right, int right_scale,
                              df_decimal *result) {
    int scale = df_larger_scale(left_scale, right_scale);
    df_decimal raised_left = left, raised_right = right;
    if (DF_LIKELY(df_decimal_raise(&raised_left, left_scale, scale) &&
                  df_decimal_raise(&raised_right, right_scale, scale) &&
                  !__builtin_add_overflow(raised_left, raised_right, result) && df_decimal_fits(*result)))
        return true;
    return df_decimal_call(df_decimal_add_wide, context, left, left_scale, right, right_scale, result);
}

DF_INLINE bool df_decimal_subtract(df_context *context, df_decimal left, int left_scale, df_decimal right,
                                   int right_scale, df_decimal *result) {
    return df_decimal_add(context, left, left_scale, -right, right_scale, result);
}

/* The result has the sum of the scales. */
DF_INLINE bool df_decimal_multiply(df_context *context, df_decimal left, int left_scale, df_decimal right,
                                   int right_scale, df_decimal *result) {
    if (DF_UNLIKELY(!df_decimal_is_small(left) || !df_decimal_is_small(right)))
        return df_decimal_call(df_decimal_multiply_wide, context, left, left_scale, right, right_scale, result);
    *result = (df_decimal)(int64_t)left * (int64_t)right; /* 2^126 has 38 digits. */
    return true;
}

/* `/` has the larger scale, or 6 if that is more. `div` and `%` have the larger scale. */
df_decimal_operation df_decimal_divide, df_decimal_quotient, df_decimal_remainder;

__attribute__((const)) int df_decimal_compare_wide(df_decimal left, int left_scale, df_decimal right, int right_scale);

/* Below, at or above 0. */
DF_INLINE int df_decimal_compare(df_decimal left, int left_scale, df_decimal right, int right_scale) {
    int scale = df_larger_scale(left_scale, right_scale);
    df_decimal raised_left = left, raised_right = right;
    if (df_decimal_raise(&raised_left, left_scale, scale) && df_decimal_raise(&raised_right, right_scale, scale))
        return (raised_left > raised_right) - (raised_left < raised_right);
    return df_decimal_compare_wide(left, left_scale, right, right_scale);
}

DF_INLINE df_decimal df_decimal_abs(df_decimal value) { return value < 0 ? -value : value; }

/* These keep the scale. Rounding is half away from zero. */
bool df_decimal_floor(df_context *context, df_decimal value, int scale, df_decimal *result);
bool df_decimal_ceil(df_context *context, df_decimal value, int scale, df_decimal *result);
bool df_decimal_round(df_context *context, df_decimal value, int scale, int64_t digits, df_decimal *result);

bool df_decimal_rescale_wide(df_context *context, df_decimal value, int from, int to, df_decimal *result);

/* `as decimal(to)`, from a decimal or an int. */
DF_INLINE bool df_decimal_rescale(df_context *context, df_decimal value, int from, int to, df_decimal *result) {
    df_decimal raised = value, wide = 0;
    bool cheap = to >= from && df_decimal_raise(&raised, from, to);
    bool done = cheap || df_decimal_rescale_wide(context, value, from, to, &wide);
    *result = cheap ? raised : wide;
    return done;
}

/* Truncates. */
bool df_decimal_to_int(df_context *context, df_decimal value, int scale, int64_t *result);
/* Rounds as df_float_round does. */
bool df_float_to_decimal(df_context *context, double value, int scale, df_decimal *result);

__attribute__((const)) double df_decimal_to_float_wide(df_decimal value, int scale);

/* The nearest float. */
DF_INLINE double df_decimal_to_float(df_decimal value, int scale) {
    if (scale > 22 || DF_UNLIKELY(df_decimal_abs(value) >> 53)) return df_decimal_to_float_wide(value, scale);
    return (double)(int64_t)value / df_float_power_of_ten(scale);
}
