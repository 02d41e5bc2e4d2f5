#include "tests/unit/values/support.h"

#include <dflow/convert.h>
#include <dflow/print.h>
#include <dflow/time.h>

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/values/numbers/float_digits.h"

static void ints_agree_with_printf(void **state) {
    df_context *context = *state;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        int64_t value = i < 2 ? (i ? INT64_MIN : INT64_MAX) : (int64_t)random_word(&seed) >> i % 64, again;
        const char *text = df_arena_printf(&context->arena, "%" PRId64, value);
        assert_text(context, df_int_to_str(context, value), text);
        assert_int_equal(df_parse_int(padded(context, text), &again), DF_READABLE);
        assert_int_equal(again, value);
    }
}

static void any_numeral_is_read_as_the_c_library_reads_it(void **state) {
    static const char *const pieces[] = {"0", "1", "5", "9", "00", "375", "9007199254740993", ".", ".",
                                         "-", "+", "e", "/", ":",  NULL};
    uint64_t seed = 2;
    for (int i = 0; i < 100000; i++) {
        df_str text = random_text(*state, &seed, pieces, 7);
        char *end;
        double real, expected_real = strtod(c_text(*state, text), &end);
        bool readable = text.size && !*end && isfinite(expected_real);
        assert_int_equal(df_parse_float(text, false, &real) == DF_READABLE, readable);
        if (readable) assert_memory_equal(&real, &expected_real, sizeof real);

        const char *copy = c_text(*state, text);
        errno = 0;
        int64_t whole, expected_whole = strtoll(copy, &end, 10);
        readable = text.size && !*end && !errno;
        assert_int_equal(df_parse_int(text, &whole) == DF_READABLE, readable);
        if (readable) assert_int_equal(whole, expected_whole);

        df_decimal quick, any;
        df_text_problem problem = df_parse_decimal(text, i % 12, false, &quick);
        assert_int_equal(problem, df_parse_any_decimal(text, i % 12, false, &any));
        assert_true(problem != DF_READABLE || quick == any);
    }
}

static void a_digit_far_to_the_right_breaks_a_tie(void **state) {
    df_context *context = *state;
    double value;
    for (int last = 0; last < 2; last++) {
        df_str text = padded(context, df_arena_printf(&context->arena, "9007199254740993.%02000d", last));
        assert_int_equal(df_parse_float(text, false, &value), DF_READABLE);
        assert_true(value == 9007199254740992.0 + 2 * last);
    }
}

static void assert_shortest(df_context *context, double value) {
    df_str text = df_float_to_str(context, value);
    double again;
    assert_true(strtod(c_text(context, text), NULL) == value);
    assert_true(df_parse_float(text, false, &again) == DF_READABLE && again == value);

    df_float_digits number = df_shortest_digits(value);
    for (uint64_t fewer = number.digits / 10; number.digits >= 10 && fewer <= number.digits / 10 + 1; fewer++)
        assert_true(strtod(df_arena_printf(&context->arena, "%" PRIu64 "e%d", fewer, number.exponent + 1), NULL) !=
                    fabs(value));
}

static void floats_print_in_the_fewest_digits_that_read_back(void **state) {
    uint64_t seed = 3;
    for (int exponent = -1074; exponent <= 1023; exponent++) assert_shortest(*state, ldexp(1, exponent));
    for (int i = 0; i < 20000; i++) {
        double value;
        df_store64(&value, random_word(&seed));
        if (isfinite(value)) assert_shortest(*state, value);
        assert_shortest(*state, random_below(&seed, 1000000) / df_float_power_of_ten(i % 12));
    }
    static const char *const spellings[] = {"0.0",
                                            "-3.0",
                                            "0.0001",
                                            "1.5e-5",
                                            "9999999999999998.0",
                                            "1e16",
                                            "999999999.999999",
                                            "12.05",
                                            "5e-324",
                                            "0.30000000000000004",
                                            "1e23",
                                            "1.7976931348623157e308"};
    for (size_t i = 0; i < DF_COUNT(spellings); i++)
        assert_text(*state, df_float_to_str(*state, strtod(spellings[i], NULL)), spellings[i]);
}

static void unreadable_text_says_why(void **state) {
    static const struct {
        df_kind kind;
        df_text_problem problem;
        const char *text;
    } cases[] = {
        {DF_INT, DF_TEXT_HAS_FRACTION, "1.0"},
        {DF_INT, DF_TEXT_OUT_OF_RANGE, "9223372036854775808"},
        {DF_INT, DF_READABLE, " +12\t"},
        {DF_FLOAT, DF_TEXT_OUT_OF_RANGE, "1e999"},
        {DF_FLOAT, DF_TEXT_MALFORMED, "NaN"},
        {DF_FLOAT, DF_TEXT_MALFORMED, "1,5"},
        {DF_DECIMAL, DF_TEXT_TOO_PRECISE, "3.255"},
        {DF_DECIMAL, DF_READABLE, "3.25000"},
        {DF_DECIMAL, DF_TEXT_OUT_OF_RANGE, "1e36"},
        {DF_BOOL, DF_READABLE, "TRUE"},
        {DF_BOOL, DF_TEXT_MALFORMED, "tru"},
        {DF_STRING, DF_TEXT_MALFORMED, "\xff"},
        {DF_TIMESTAMP, DF_TEXT_AMBIGUOUS_DATE, "03/04/2026 10:30"},
        {DF_TIMESTAMP, DF_TEXT_NO_SUCH_TIME, "2026-02-29"},
        {DF_TIMESTAMP, DF_TEXT_NO_SUCH_TIME, "2026-01-01T24:00:00Z"},
        {DF_TIMESTAMP, DF_TEXT_MALFORMED, "2026-01-01T10:00:00+25:00"},
        {DF_TIMESTAMP, DF_TEXT_MALFORMED, "2026-01-01T10"},
        {DF_TIMESTAMP, DF_TEXT_OUT_OF_RANGE, "1767225610250000"},
        {DF_DURATION, DF_TEXT_MALFORMED, "5"},
        {DF_DURATION, DF_TEXT_OUT_OF_RANGE, "999999999999d"},
    };
    df_context *context = *state;
    for (size_t i = 0; i < DF_COUNT(cases); i++) {
        df_decimal value;
        df_type type = {.kind = cases[i].kind, .scale = 2};
        assert_int_equal(df_parse_param(&type, padded(context, cases[i].text), &value), cases[i].problem);
    }
    assert_fault(context, df_str_to_int(context, DF_STR("1.5"), &(int64_t){0}),
                 "cannot convert \"1.5\": expected a whole number, but it has a fraction");
}

static void timestamps_have_the_other_forms_of_iso_8601(void **state) {
    static const char *const cases[][2] = {
        {"2026-01-31t09:30:05.25z", "2026-01-31T09:30:05.250Z"},
        {"20260131T093005Z", "2026-01-31T09:30:05Z"},
        {"20260131T093005,5+0100", "2026-01-31T08:30:05.500Z"},
        {"20260131T0930-01", "2026-01-31T10:30:00Z"},
        {"20260131", "1970-01-01T05:37:40.131Z"},
    };
    int64_t value;
    for (size_t i = 0; i < DF_COUNT(cases); i++) {
        assert_int_equal(df_parse_timestamp(padded(*state, cases[i][0]), NULL, &value), DF_READABLE);
        assert_text(*state, df_timestamp_to_str(*state, value), cases[i][1]);
    }
    static const char *const malformed[] = {"20260131T09:30", "2026-01-31T09:30:", "2026-01-31T09:30.5",
                                            "20260131T09301"};
    for (size_t i = 0; i < DF_COUNT(malformed); i++)
        assert_int_equal(df_parse_timestamp(padded(*state, malformed[i]), NULL, &value), DF_TEXT_MALFORMED);
}

static void a_comma_may_be_the_decimal_mark(void **state) {
    double real;
    df_decimal exact;
    assert_true(df_parse_float(padded(*state, "-1,5"), true, &real) == DF_READABLE && real == -1.5);
    assert_true(df_parse_decimal(padded(*state, "12345678,9"), 2, true, &exact) == DF_READABLE && exact == 1234567890);
    assert_int_equal(df_parse_decimal(padded(*state, "1.204,75"), 2, true, &exact), DF_TEXT_MALFORMED);
}

static void durations_are_milliseconds_or_literals(void **state) {
    int64_t value;
    char text[DF_PRINT_ROOM];
    assert_text(*state, df_duration_to_str(*state, -1500), "-1.5");
    assert_text(*state, df_duration_to_str(*state, 2 * DF_HOUR), "7200000");
    assert_true(df_str_to_duration(*state, DF_STR("-1.5"), &value) && value == -1500);
    assert_true(df_str_to_duration(*state, DF_STR("10_500ms"), &value) && value == 10500000);
    *df_print_duration_literal(text, 90 * DF_SECOND) = '\0';
    assert_string_equal(text, "90s");
}

static void an_optional_param_may_be_null(void **state) {
    struct {
        int64_t value;
        bool present;
    } wait;
    df_type duration = {.kind = DF_DURATION, .size = sizeof wait.value};
    df_type optional = {.kind = DF_OPTIONAL, .size = sizeof wait, .item = &duration};
    assert_true(df_parse_param(&optional, padded(*state, "5m"), &wait) == DF_READABLE);
    assert_true(wait.present && wait.value == 5 * DF_MINUTE);
    assert_true(df_parse_param(&optional, padded(*state, "null"), &wait) == DF_READABLE && !wait.present);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(ints_agree_with_printf),
        CONTEXT_TEST(any_numeral_is_read_as_the_c_library_reads_it),
        CONTEXT_TEST(a_digit_far_to_the_right_breaks_a_tie),
        CONTEXT_TEST(floats_print_in_the_fewest_digits_that_read_back),
        CONTEXT_TEST(unreadable_text_says_why),
        CONTEXT_TEST(timestamps_have_the_other_forms_of_iso_8601),
        CONTEXT_TEST(a_comma_may_be_the_decimal_mark),
        CONTEXT_TEST(durations_are_milliseconds_or_literals),
        CONTEXT_TEST(an_optional_param_may_be_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
