#include "tests/unit/values/support.h"

#include <dflow/convert.h>
#include <dflow/numbers.h>

static void ints_fault_rather_than_wrap(void **state) {
    df_context *context = *state;
    int64_t result;
    assert_fault(context, df_int_add(context, INT64_MAX, 1, &result),
                 "overflow: 9223372036854775807 + 1 does not fit 64 bits");
    assert_false(df_int_subtract(context, INT64_MIN, 1, &result));
    assert_false(df_int_multiply(context, 3037000500, 3037000500, &result));
    assert_false(df_int_abs(context, INT64_MIN, &result));
    assert_false(df_int_quotient(context, INT64_MIN, -1, &result));
    assert_false(df_int_round(context, INT64_MAX, -1, &result));
    assert_fault(context, df_int_remainder(context, 1, 0, &result), "division by zero");
    assert_true(df_int_remainder(context, INT64_MIN, -1, &result) && result == 0);
    assert_true(df_int_remainder(context, -7, 2, &result) && result == -1);
    assert_true(df_int_quotient(context, -7, 2, &result) && result == -3);
    assert_true(df_int_round(context, -1250, -2, &result) && result == -1300);
    assert_true(df_int_round(context, INT64_MAX, INT64_MIN, &result) && result == 0);
}

static void floats_stay_finite(void **state) {
    df_context *context = *state;
    double result;
    int64_t whole;
    assert_fault(context, df_float_multiply(context, 1e300, 1e10, &result),
                 "overflow: 1e300 * 10000000000.0 is too large for a float");
    assert_fault(context, df_float_divide(context, 0, 0, &result), "division by zero");
    assert_fault(context, df_float_remainder(context, 1, 0, &result), "division by zero");
    assert_fault(context, df_float_sqrt(context, -1, &result), "sqrt(-1.0) is not defined");
    assert_fault(context, df_float_log(context, 0, &result), "log(0.0) is not defined");
    assert_fault(context, df_float_pow(context, -8, 0.5, &result), "pow(-8.0, 0.5) is not defined");
    assert_fault(context, df_float_pow(context, 10, 400, &result), "pow(10.0, 400.0) is too large for a float");
    assert_false(df_float_round(context, 1.7e308, -308, &result));
    assert_false(df_float_to_int(context, 0x1p63, &whole));
    assert_true(df_float_to_int(context, -0x1p63, &whole) && whole == INT64_MIN);
}

static void floats_round_as_they_are_printed(void **state) {
    static const struct {
        double value;
        int64_t digits;
        const char *rounded;
    } cases[] = {
        {2.5, 0, "3.0"},         {-2.5, 0, "-3.0"},         {0.49999999999999994, 0, "0.0"},
        {-0.2, 0, "0.0"},        {2.675, 2, "2.68"},        {1.005, 2, "1.01"},
        {1.234, 2, "1.23"},      {1250, -2, "1300.0"},      {1e300, 5, "1e300"},
        {0.1, INT64_MAX, "0.1"}, {1e300, INT64_MIN, "0.0"}, {1.5e-30, 30, "2e-30"},
    };
    for (size_t i = 0; i < DF_COUNT(cases); i++) {
        double result;
        assert_true(df_float_round(*state, cases[i].value, cases[i].digits, &result));
        assert_text(*state, df_float_to_str(*state, result), cases[i].rounded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(ints_fault_rather_than_wrap),
        CONTEXT_TEST(floats_stay_finite),
        CONTEXT_TEST(floats_round_as_they_are_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
