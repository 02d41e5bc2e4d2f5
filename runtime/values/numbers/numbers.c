#include <dflow/numbers.h>

#include <dflow/decimal.h>

#include <inttypes.h>
#include <math.h>

#include "runtime/values/messages.h"
#include "runtime/values/numbers/float_digits.h"
#include "runtime/values/numbers/magnitude.h"

/* Rounding to more digits than this, on either side of the point, gives the same as to this many. */
enum { FARTHEST_DIGIT = 400 };

void df_fault_int_overflow(df_context *context, int64_t left, const char *operation, int64_t right) {
    df_fault(context, "overflow: %" PRId64 " %s %" PRId64 " does not fit 64 bits", left, operation, right);
}

void df_fault_division_by_zero(df_context *context) { df_fault(context, "division by zero"); }

void df_fault_float(df_context *context, double left, const char *operation, double right) {
    if (right == 0)
        df_fault_division_by_zero(context);
    else
        df_fault(context, "overflow: %s %s %s is too large for a float", df_show_float(left).text, operation,
                 df_show_float(right).text);
}

void df_fault_float_call(df_context *context, const char *function, double argument) {
    df_fault(context, "%s(%s) is not defined", function, df_show_float(argument).text);
}

void df_fault_float_to_int(df_context *context, double value) {
    df_fault(context, "overflow: %s does not fit an int", df_show_float(value).text);
}

bool df_int_round(df_context *context, int64_t value, int64_t digits, int64_t *result) {
    df_decimal rounded = 0;
    return df_decimal_round(context, value, 0, digits, &rounded) && df_decimal_to_int(context, rounded, 0, result);
}

bool df_float_quotient(df_context *context, double left, double right, double *result) {
    if (!df_float_divide(context, left, right, result)) return false;
    *result = trunc(*result) + 0.0;
    return true;
}

bool df_float_remainder(df_context *context, double left, double right, double *result) {
    *result = fmod(left, right) + 0.0;
    return DF_CHECK(right != 0, df_fault_division_by_zero(context));
}

/* Far from a tie, the error in scaling cannot change which way a number rounds. */
static bool round_by_scaling(double magnitude, int digits, double *result) {
    if (digits < 0 || digits > 22) return false;
    double scale = df_float_power_of_ten(digits), scaled = magnitude * scale;
    if (scaled >= 0x1p40) return false;
    double nearest = (double)(int64_t)(scaled + 0.5);
    *result = nearest / scale;
    return fabs(scaled - nearest) < 0.499;
}

static double round_as_printed(double magnitude, int digits) {
    df_float_digits number = df_shortest_digits(magnitude);
    if (number.exponent >= -digits) return magnitude;
    uint64_t kept = (uint64_t)df_drop_digits(number.digits, -digits - number.exponent);
    return df_float_from_digits((df_float_digits){kept, -digits});
}

bool df_float_round(df_context *context, double value, int64_t digits, double *result) {
    int place = digits > FARTHEST_DIGIT ? FARTHEST_DIGIT : digits < -FARTHEST_DIGIT ? -FARTHEST_DIGIT : (int)digits;
    double magnitude;
    if (!round_by_scaling(fabs(value), place, &magnitude)) magnitude = round_as_printed(fabs(value), place);
    *result = copysign(magnitude, value) + 0.0;
    return isfinite(magnitude) ||
           df_fault(context, "overflow: %s rounds to more than a float holds", df_show_float(value).text);
}

bool df_float_pow(df_context *context, double base, double exponent, double *result) {
    *result = pow(base, exponent);
    return isfinite(*result) ||
           df_fault(context, "pow(%s, %s) is %s", df_show_float(base).text, df_show_float(exponent).text,
                    isnan(*result) || base == 0 ? "not defined" : "too large for a float");
}

bool df_float_log(df_context *context, double value, double *result) {
    *result = log(value);
    return DF_CHECK(value > 0, df_fault_float_call(context, "log", value));
}
