/* Decimals without their signs. A magnitude has room for three times the largest decimal, and stops at DF_TOO_LARGE
 * rather than wrap, so a chain of steps needs only one check, at its end. */
#pragma once

#include <dflow/decimal.h>

typedef unsigned __int128 df_magnitude;

#define DF_TOO_LARGE (~(df_magnitude)0)

DF_INLINE df_magnitude df_magnitude_of(df_decimal value) { return (df_magnitude)df_decimal_abs(value); }

/* False if it has more than 38 digits. */
DF_INLINE bool df_with_sign(df_magnitude magnitude, bool negative, df_decimal *result) {
    if (magnitude >= (df_magnitude)df_decimal_power_of_ten(DF_DECIMAL_DIGITS)) return false;
    *result = negative ? -(df_decimal)magnitude : (df_decimal)magnitude;
    return true;
}

DF_INLINE df_magnitude df_magnitude_add(df_magnitude left, df_magnitude right) {
    df_magnitude sum;
    return __builtin_add_overflow(left, right, &sum) ? DF_TOO_LARGE : sum;
}

DF_INLINE df_magnitude df_magnitude_multiply(df_magnitude left, df_magnitude right) {
    df_magnitude product;
    return __builtin_mul_overflow(left, right, &product) ? DF_TOO_LARGE : product;
}

static inline df_magnitude df_append_zeros(df_magnitude magnitude, int64_t count) {
    if (count > DF_DECIMAL_DIGITS) return magnitude ? DF_TOO_LARGE : 0;
    return df_magnitude_multiply(magnitude, (df_magnitude)df_decimal_power_of_ten((int)count));
}

/* Rounds half up. */
static inline df_magnitude df_drop_digits(df_magnitude magnitude, int count) {
    if (count > DF_DECIMAL_DIGITS) return 0;
    df_magnitude unit = (df_magnitude)df_decimal_power_of_ten(count);
    return (magnitude + unit / 2) / unit;
}

/* Times 10^`places`, rounded half up. */
static inline df_magnitude df_shift_digits(df_magnitude magnitude, int places) {
    return places >= 0 ? df_append_zeros(magnitude, places) : df_drop_digits(magnitude, -places);
}
