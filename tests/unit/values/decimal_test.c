#include "tests/unit/values/support.h"

#include <dflow/convert.h>
#include <dflow/decimal.h>

#include <stdlib.h>
#include <string.h>

#define NINES "999999999999999999999999999999999999"

typedef struct scaled {
    df_decimal digits;
    int scale;
} scaled;

static scaled written(df_context *context, const char *text) {
    const char *point = strchr(text, '.');
    scaled number = {.scale = point ? (int)strlen(point + 1) : 0};
    assert_true(df_str_to_decimal(context, padded(context, text), number.scale, &number.digits));
    return number;
}

static scaled random_decimal(uint64_t *seed) {
    df_decimal bits = (df_decimal)((unsigned __int128)random_word(seed) << 64 | random_word(seed));
    df_decimal digits = bits % df_decimal_power_of_ten(random_below(seed, DF_DECIMAL_DIGITS + 1));
    return (scaled){digits, random_below(seed, random_below(seed, 2) ? 5 : DF_DECIMAL_DIGITS + 1)};
}

static void operations_are_exact_to_38_digits(void **state) {
    static const struct {
        df_decimal_operation *operation;
        const char *left, *right, *result;
    } cases[] = {
        {df_decimal_add_wide, NINES ".98", "0.01", NINES ".99"},
        {df_decimal_add_wide, NINES ".99", "0.01", NULL},
        {df_decimal_add_wide, "1000000000000000000000000000000000000", "-0.01", NINES ".99"},
        {df_decimal_multiply_wide, NINES ".99", "-0.01", "-9999999999999999999999999999999999.9999"},
        {df_decimal_multiply_wide, NINES ".99", "2", NULL},
        {df_decimal_divide, "-2", "3", "-0.666667"},
        {df_decimal_divide, "1", "2000000", "0.000001"},
        {df_decimal_divide, NINES ".98", NINES ".99", "1.000000"},
        {df_decimal_divide, "12345678901234567890123456789012.34", "-98765432109876543210987654321.09", "-124.999999"},
        {df_decimal_divide, "1", "0." NINES "99", NULL},
        {df_decimal_divide, "0.1", "0.30000000000000000000000000000000000000",
         "0.33333333333333333333333333333333333333"},
        {df_decimal_divide, "1", "0.00", NULL},
        {df_decimal_quotient, "-7.5", "2", "-3.0"},
        {df_decimal_remainder, "-7.5", "2", "-1.5"},
        {df_decimal_remainder, NINES "99", "0.007", "0.006"},
        {df_decimal_remainder, "0.007", NINES "99", "0.007"},
    };
    for (size_t i = 0; i < DF_COUNT(cases); i++) {
        scaled left = written(*state, cases[i].left), right = written(*state, cases[i].right);
        df_decimal result = 0;
        bool done = cases[i].operation(*state, left.digits, left.scale, right.digits, right.scale, &result);
        assert_int_equal(done, cases[i].result != NULL);
        if (cases[i].result)
            assert_text(*state, df_decimal_to_str(*state, result, written(*state, cases[i].result).scale),
                        cases[i].result);
    }
}

static void inline_paths_agree_with_wide_ones(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        scaled a = random_decimal(&seed), b = random_decimal(&seed);
        df_decimal quick = 0, wide = 0;
        bool done = df_decimal_add(*state, a.digits, a.scale, b.digits, b.scale, &quick);
        assert_int_equal(done, df_decimal_add_wide(*state, a.digits, a.scale, b.digits, b.scale, &wide));
        assert_true(!done || quick == wide);
        done = df_decimal_multiply(*state, a.digits, a.scale, b.digits, b.scale, &quick);
        assert_int_equal(done, df_decimal_multiply_wide(*state, a.digits, a.scale, b.digits, b.scale, &wide));
        assert_true(!done || quick == wide);
        done = df_decimal_rescale(*state, a.digits, a.scale, b.scale, &quick);
        assert_int_equal(done, df_decimal_rescale_wide(*state, a.digits, a.scale, b.scale, &wide));
        assert_true(!done || quick == wide);
        if (df_decimal_subtract(*state, a.digits, a.scale, b.digits, b.scale, &quick))
            assert_int_equal(df_decimal_compare(a.digits, a.scale, b.digits, b.scale), (quick > 0) - (quick < 0));
    }
}

static void text_reads_back_and_converts_as_strtod_does(void **state) {
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        scaled number = random_decimal(&seed);
        const char *text = c_text(*state, df_decimal_to_str(*state, number.digits, number.scale));
        scaled again = written(*state, text);
        assert_true(again.digits == number.digits && again.scale == number.scale);
        assert_true(df_decimal_to_float(number.digits, number.scale) == strtod(text, NULL));
    }
}

static void rounding_is_half_away_from_zero(void **state) {
    df_context *context = *state;
    df_decimal result;
    int64_t whole;
    assert_true(df_decimal_round(context, -250, 2, 0, &result) && result == -300);
    assert_true(df_decimal_round(context, 14999, 2, -2, &result) && result == 10000);
    assert_true(df_decimal_floor(context, -5, 2, &result) && result == -100);
    assert_true(df_decimal_ceil(context, -5, 2, &result) && result == 0);
    assert_true(df_decimal_rescale(context, -1750, 5, 2, &result) && result == -2);
    assert_true(df_float_to_decimal(context, -2.675, 2, &result) && result == -268);
    assert_true(df_float_to_decimal(context, 1e-300, 2, &result) && result == 0);
    assert_true(df_str_to_decimal(context, DF_STR("0.005"), 2, &result) && result == 1);
    assert_true(df_decimal_to_int(context, -199, 2, &whole) && whole == -1);
    assert_fault(context, df_float_to_decimal(context, 1e36, 2, &result),
                 "overflow: 1e36 needs more than 38 digits as a decimal(2)");
    assert_false(df_decimal_ceil(context, written(context, NINES ".01").digits, 2, &result));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(operations_are_exact_to_38_digits),
        CONTEXT_TEST(inline_paths_agree_with_wide_ones),
        CONTEXT_TEST(text_reads_back_and_converts_as_strtod_does),
        CONTEXT_TEST(rounding_is_half_away_from_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
