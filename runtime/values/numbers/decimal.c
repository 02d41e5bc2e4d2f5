#include <dflow/decimal.h>

#include <dflow/parse.h>

#include <assert.h>

#include "runtime/values/messages.h"
#include "runtime/values/numbers/float_digits.h"
#include "runtime/values/numbers/magnitude.h"

typedef struct division {
    df_magnitude quotient, remainder;
} division;

static bool overflow(df_context *context, df_decimal left, int left_scale, const char *operation, df_decimal right,
                     int right_scale) {
    return df_fault(context, "overflow: %s %s %s needs more than 38 digits", df_show_decimal(left, left_scale).text,
                    operation, df_show_decimal(right, right_scale).text);
}

static bool does_not_fit(df_context *context, const char *number, int scale) {
    return df_fault(context, "overflow: %s needs more than 38 digits as a decimal(%d)", number, scale);
}

static df_magnitude at_scale(df_decimal value, int from, int to) {
    return df_shift_digits(df_magnitude_of(value), to - from);
}

bool df_decimal_add_wide(df_context *context, df_decimal left, int left_scale, df_decimal right, int right_scale,
                         df_decimal *result) {
    int scale = df_larger_scale(left_scale, right_scale);
    df_magnitude first = at_scale(left, left_scale, scale), second = at_scale(right, right_scale, scale);
    bool fits = (left < 0) == (right < 0) ? df_with_sign(df_magnitude_add(first, second), left < 0, result)
                : first >= second         ? df_with_sign(first - second, left < 0, result)
                                          : df_with_sign(second - first, right < 0, result);
    return fits || overflow(context, left, left_scale, right < 0 ? "-" : "+", df_decimal_abs(right), right_scale);
}

bool df_decimal_multiply_wide(df_context *context, df_decimal left, int left_scale, df_decimal right, int right_scale,
                              df_decimal *result) {
    df_magnitude product = df_magnitude_multiply(df_magnitude_of(left), df_magnitude_of(right));
    return df_with_sign(product, (left < 0) != (right < 0), result) ||
           overflow(context, left, left_scale, "*", right, right_scale);
}

/* Divides `rest * factor`, which may have 256 bits, where `rest < divisor < 2^127`. */
static division divide_product(df_magnitude rest, df_magnitude factor, df_magnitude divisor) {
    df_magnitude product;
    if (!__builtin_mul_overflow(rest, factor, &product)) return (division){product / divisor, product % divisor};
    division result = {0};
    for (int bit = 127; bit >= 0; bit--) {
        result = (division){2 * result.quotient, 2 * result.remainder};
        if (result.remainder >= divisor) result = (division){result.quotient + 1, result.remainder - divisor};
        if (factor >> bit & 1) result.remainder += rest;
        if (result.remainder >= divisor) result = (division){result.quotient + 1, result.remainder - divisor};
    }
    return result;
}

/* Long division of `dividend * 10^zeros`, up to 38 digits at a step. The remainder is exact whatever the quotient. */
static division divide(df_magnitude dividend, int zeros, df_magnitude divisor) {
    assert(divisor > 0);
    df_magnitude whole = df_append_zeros(dividend, zeros);
    if (whole != DF_TOO_LARGE) return (division){whole / divisor, whole % divisor};
    division result = {dividend / divisor, dividend % divisor};
    for (int step; zeros > 0; zeros -= step) {
        step = zeros < DF_DECIMAL_DIGITS ? zeros : DF_DECIMAL_DIGITS;
        division next = divide_product(result.remainder, (df_magnitude)df_decimal_power_of_ten(step), divisor);
        result = (division){df_magnitude_add(df_append_zeros(result.quotient, step), next.quotient), next.remainder};
    }
    return result;
}

bool df_decimal_divide(df_context *context, df_decimal left, int left_scale, df_decimal right, int right_scale,
                       df_decimal *result) {
    if (!DF_CHECK(right != 0, df_fault_division_by_zero(context))) return false;
    int scale = df_larger_scale(df_larger_scale(left_scale, right_scale), DF_LEAST_DIVISION_SCALE);
    division exact = divide(df_magnitude_of(left), scale + right_scale - left_scale, df_magnitude_of(right));
    df_magnitude rounded = df_magnitude_add(exact.quotient, 2 * exact.remainder >= df_magnitude_of(right));
    return df_with_sign(rounded, (left < 0) != (right < 0), result) ||
           overflow(context, left, left_scale, "/", right, right_scale);
}

/* The quotient is a whole number, and the remainder has the larger scale. */
static division divide_whole(df_decimal left, int left_scale, df_decimal right, int right_scale) {
    int scale = df_larger_scale(left_scale, right_scale);
    return divide(df_magnitude_of(left), scale - left_scale, at_scale(right, right_scale, scale));
}

bool df_decimal_quotient(df_context *context, df_decimal left, int left_scale, df_decimal right, int right_scale,
                         df_decimal *result) {
    if (!DF_CHECK(right != 0, df_fault_division_by_zero(context))) return false;
    df_magnitude whole = divide_whole(left, left_scale, right, right_scale).quotient;
    df_magnitude scaled = df_append_zeros(whole, df_larger_scale(left_scale, right_scale));
    return df_with_sign(scaled, (left < 0) != (right < 0), result) ||
           overflow(context, left, left_scale, "/", right, right_scale);
}

bool df_decimal_remainder(df_context *context, df_decimal left, int left_scale, df_decimal right, int right_scale,
                          df_decimal *result) {
    if (!DF_CHECK(right != 0, df_fault_division_by_zero(context))) return false;
    return df_with_sign(divide_whole(left, left_scale, right, right_scale).remainder, left < 0, result);
}

int df_decimal_compare_wide(df_decimal left, int left_scale, df_decimal right, int right_scale) {
    if ((left < 0) != (right < 0)) return left < 0 ? -1 : 1;
    int scale = df_larger_scale(left_scale, right_scale);
    df_magnitude first = at_scale(left, left_scale, scale), second = at_scale(right, right_scale, scale);
    int order = (first > second) - (first < second);
    return left < 0 ? -order : order;
}

static bool finish_rounding(df_context *context, df_decimal value, int scale, df_magnitude rounded,
                            df_decimal *result) {
    return df_with_sign(rounded, value < 0, result) ||
           df_fault(context, "overflow: %s rounds to more than 38 digits", df_show_decimal(value, scale).text);
}

static df_magnitude to_whole(df_decimal value, int scale, bool away_from_zero) {
    df_magnitude unit = (df_magnitude)df_decimal_power_of_ten(scale);
    return (df_magnitude_of(value) + (away_from_zero ? unit - 1 : 0)) / unit * unit;
}

bool df_decimal_floor(df_context *context, df_decimal value, int scale, df_decimal *result) {
    return finish_rounding(context, value, scale, to_whole(value, scale, value < 0), result);
}

bool df_decimal_ceil(df_context *context, df_decimal value, int scale, df_decimal *result) {
    return finish_rounding(context, value, scale, to_whole(value, scale, value > 0), result);
}

bool df_decimal_round(df_context *context, df_decimal value, int scale, int64_t digits, df_decimal *result) {
    int dropped = digits >= scale ? 0 : digits < -DF_DECIMAL_DIGITS ? DF_DECIMAL_DIGITS + 1 : scale - (int)digits;
    df_magnitude rounded = df_append_zeros(df_drop_digits(df_magnitude_of(value), dropped), dropped);
    return finish_rounding(context, value, scale, rounded, result);
}

bool df_decimal_rescale_wide(df_context *context, df_decimal value, int from, int to, df_decimal *result) {
    return df_with_sign(at_scale(value, from, to), value < 0, result) ||
           does_not_fit(context, df_show_decimal(value, from).text, to);
}

bool df_decimal_to_int(df_context *context, df_decimal value, int scale, int64_t *result) {
    df_decimal whole = value / df_decimal_power_of_ten(scale);
    *result = (int64_t)whole;
    return df_decimal_is_small(whole) ||
           df_fault(context, "overflow: %s does not fit an int", df_show_decimal(value, scale).text);
}

bool df_float_to_decimal(df_context *context, double value, int scale, df_decimal *result) {
    df_float_digits number = df_shortest_digits(value);
    return df_with_sign(df_shift_digits(number.digits, number.exponent + scale), value < 0, result) ||
           does_not_fit(context, df_show_float(value).text, scale);
}

double df_decimal_to_float_wide(df_decimal value, int scale) {
    char text[DF_PRINT_ROOM + DF_PADDING] = "";
    double nearest = 0;
    df_parse_any_float((df_str){text, (size_t)(df_print_decimal(text, value, scale) - text)}, false, &nearest);
    return nearest;
}
