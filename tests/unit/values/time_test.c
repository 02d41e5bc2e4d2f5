#include "tests/unit/values/support.h"

#include <dflow/convert.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "runtime/values/time/zone.h"

static const char *const zone_names[] = {"Europe/Berlin",  "America/New_York", "Australia/Lord_Howe", "Europe/Dublin",
                                         "Asia/Kathmandu", "Pacific/Apia",     "America/Sao_Paulo",   "America/Havana",
                                         "America/Nuuk",   "Africa/Casablanca"};

static int64_t at(df_context *context, const char *text) {
    int64_t instant = 0;
    assert_true(df_str_to_timestamp(context, padded(context, text), &instant));
    return instant;
}

static const df_zone *zone_named(df_context *context, const char *name) {
    const char *problem;
    const df_zone *zone = df_zone_open(&context->arena, padded(context, name), &problem);
    assert_non_null(zone);
    return zone;
}

/* From 1900 to 2100. */
static int64_t random_instant(uint64_t *seed) {
    return (int64_t)(random_word(seed) % (73000 * DF_DAY)) - 25567 * DF_DAY;
}

static void formatting_agrees_with_strftime(void **state) {
    static const char pattern[] =
        "%F %T %z %Z|%y %C %b %B %e %j %a %A %u %w|%V %G %g %U %W|%I %k %l %p %P %-d %_m %r %%";
    uint64_t seed = 1;
    for (size_t zone = 0; zone < DF_COUNT(zone_names); zone++) {
        setenv("TZ", zone_names[zone], true);
        tzset();
        for (int i = 0; i < 1000; i++) {
            int64_t instant = random_instant(&seed);
            time_t seconds = df_floor_divide(instant, DF_SECOND);
            char expected[256];
            df_str text;
            strftime(expected, sizeof expected, pattern, localtime(&seconds));
            assert_true(
                df_time_print(*state, instant, padded(*state, pattern), padded(*state, zone_names[zone]), &text));
            assert_text(*state, text, expected);
        }
    }
}

/* A format remembers what it wrote last. */
static void neighbouring_times_each_get_their_own_text(void **state) {
    static const struct {
        int64_t instant;
        const char *pattern, *zone, *expected;
    } calls[] = {
        {0, "%T", "UTC", "00:00:00"},
        {-1, "%T", "UTC", "23:59:59"},
        {DF_SECOND - 1, "%T", "UTC", "00:00:00"},
        {DF_SECOND - 1, "%T", "+05:30", "05:30:00"},
        {DF_SECOND - 1, "%T", "UTC", "00:00:00"},
        {DF_SECOND, "%T", "UTC", "00:00:01"},
        {1, "%S.%f", "UTC", "00.000001"},
        {2, "%S.%f", "UTC", "00.000002"},
        {1000, "%3f", "UTC", "001"},
        {2000, "%3f", "UTC", "002"},
        {0, "", "UTC", ""},
    };
    df_str texts[DF_COUNT(calls)];
    for (size_t i = 0; i < DF_COUNT(calls); i++)
        assert_true(df_time_print(*state, calls[i].instant, padded(*state, calls[i].pattern),
                                  padded(*state, calls[i].zone), &texts[i]));
    for (size_t i = 0; i < DF_COUNT(calls); i++) assert_text(*state, texts[i], calls[i].expected);
}

static void what_is_written_reads_back(void **state) {
    static const char *const patterns[] = {"%F %T",       "%Y%m%d%H%M%S", "%c",
                                           "%s",          "%G-W%V-%u %r", "%Y %j %T",
                                           "%Y %U %a %T", "%Y %W %w %T",  "%C%y %B %-d %k:%-M:%-S.%3f %:z"};
    uint64_t seed = 2;
    for (int i = 0; i < 10000; i++) {
        int64_t instant = random_instant(&seed), whole = instant / DF_SECOND * DF_SECOND, again;
        assert_int_equal(at(*state, c_text(*state, df_timestamp_to_str(*state, instant))), instant);
        df_str pattern = padded(*state, patterns[i % DF_COUNT(patterns)]), text;
        assert_true(df_time_print(*state, whole, pattern, DF_STR("-03:30"), &text));
        assert_true(df_time_parse(*state, text, pattern, DF_STR("-03:30"), &again));
        assert_int_equal(again, whole);
    }
}

static void every_year_is_read_where_it_is_written(void **state) {
    for (int64_t day = df_new_year(0); day < df_new_year(10000); day += 97)
        assert_int_equal(at(*state, c_text(*state, df_timestamp_to_str(*state, day * DF_DAY))), day * DF_DAY);
}

static void iso_8601_has_many_spellings(void **state) {
    static const char *const cases[][2] = {
        {"2024-02-29", "2024-02-29T00:00:00Z"},
        {"2026-01-01 12:30", "2026-01-01T12:30:00Z"},
        {"2026-01-01T05:30:10.5+05:30", "2026-01-01T00:00:10.500Z"},
        {"2025-12-31 19:00:10.123456789 -0500", "2026-01-01T00:00:10.123456Z"},
        {"2026-01-01 02:00:00+02", "2026-01-01T00:00:00Z"},
        {"2026-01-01 02:00:00 UTC", "2026-01-01T02:00:00Z"},
        {"1767225610250", "2026-01-01T00:00:10.250Z"},
        {"-0.001", "1969-12-31T23:59:59.999999Z"},
    };
    for (size_t i = 0; i < DF_COUNT(cases); i++)
        assert_text(*state, df_timestamp_to_str(*state, at(*state, cases[i][0])), cases[i][1]);
}

static void the_ends_of_time_are_safe(void **state) {
    assert_text(*state, df_timestamp_to_str(*state, INT64_MAX), "+294247-01-10T04:00:54.775807Z");
    assert_text(*state, df_timestamp_to_str(*state, INT64_MIN), "-290308-12-21T19:59:05.224192Z");
    const df_zone *berlin = zone_named(*state, "Europe/Berlin");
    assert_int_equal(df_zone_to_local(berlin, INT64_MAX), INT64_MAX);
    assert_int_equal(df_zone_to_instant(berlin, INT64_MIN), INT64_MIN);
    assert_int_equal(df_zone_window(berlin, INT64_MAX - 1, DF_DAY, 0).end, INT64_MAX);
    assert_int_equal(df_zone_window(berlin, INT64_MIN, DF_DAY, 0).start, INT64_MIN);
}

static void skipped_times_move_forward_and_repeated_ones_come_first(void **state) {
    const df_zone *berlin = zone_named(*state, "Europe/Berlin");
    assert_int_equal(df_zone_to_instant(berlin, at(*state, "2026-03-29 02:30")), at(*state, "2026-03-29 03:30+02"));
    assert_int_equal(df_zone_to_instant(berlin, at(*state, "2026-10-25 02:30")), at(*state, "2026-10-25 02:30+02"));
    assert_int_equal(df_zone_to_instant(berlin, at(*state, "2090-10-29 03:00")), at(*state, "2090-10-29 03:00+01"));
}

static void windows_follow_the_local_clock(void **state) {
    static const struct {
        const char *zone;
        int hours;
        const char *start, *end;
    } cases[] = {
        {"Europe/Berlin", 24, "2026-03-29 00:00+01", "2026-03-30 00:00+02"},
        {"Europe/Berlin", 24, "2026-10-25 00:00+02", "2026-10-26 00:00+01"},
        {"Europe/Berlin", 1, "2026-10-25 02:00+02", "2026-10-25 02:00+01"},
        {"Europe/Berlin", 1, "2026-10-25 02:00+01", "2026-10-25 03:00+01"},
        {"Europe/Berlin", 2, "2026-03-29 03:00+02", "2026-03-29 04:00+02"},
        {"America/Sao_Paulo", 24, "2018-11-04 01:00-02", "2018-11-05 00:00-02"},
        {"America/Havana", 24, "2024-11-03 00:00-04", "2024-11-04 00:00-05"},
        {"Pacific/Apia", 24, "2011-12-29 00:00-10", "2011-12-31 00:00+14"},
    };
    for (size_t i = 0; i < DF_COUNT(cases); i++) {
        int64_t start = at(*state, cases[i].start), end = at(*state, cases[i].end);
        for (int64_t instant = start; instant < end; instant += 10 * DF_MINUTE) {
            df_time_span window =
                df_zone_window(zone_named(*state, cases[i].zone), instant, cases[i].hours * DF_HOUR, 0);
            assert_int_equal(window.start, start);
            assert_int_equal(window.end, end);
        }
    }
}

static void windows_leave_no_gaps_and_never_overlap(void **state) {
    uint64_t seed = 3;
    for (int i = 0; i < 5000; i++) {
        const df_zone *zone = zone_named(*state, zone_names[i % DF_COUNT(zone_names)]);
        int64_t size = (1 + random_below(&seed, i % 3 ? 12 : 400)) * 15 * DF_MINUTE,
                offset = random_below(&seed, 9) * 20 * DF_MINUTE;
        int64_t instant = random_instant(&seed), change = df_zone_period_at(zone, instant).start;
        if (change != INT64_MIN) instant = change + (random_below(&seed, 25) - 12) * 10 * DF_MINUTE;
        df_time_span window = df_zone_window(zone, instant, size, offset);
        assert_true(window.start <= instant && instant < window.end);
        assert_int_equal(df_zone_window(zone, window.start - 1, size, offset).end, window.start);
        assert_int_equal(df_zone_window(zone, window.end - 1, size, offset).start, window.start);
        assert_int_equal(df_zone_window(zone, window.end, size, offset).start, window.end);
    }
}

static void only_zones_are_zones(void **state) {
    static const char *const names[] = {"",          "Europe",      "Europe/Olso", "../zoneinfo/UTC", "/UTC",
                                        "localtime", "leapseconds", "+24:00",      "right/UTC"};
    for (size_t i = 0; i < DF_COUNT(names); i++)
        assert_true(df_time_zone_problem(*state, padded(*state, names[i])).present);
    assert_true(df_time_zone_problem(*state, DF_STR("CET\0")).present);
    assert_false(df_time_zone_problem(*state, DF_STR("Etc/GMT+5")).present);
}

static void a_damaged_zone_file_is_refused_or_harmless(void **state) {
    df_context *context = *state;
    char bytes[8192];
    FILE *file = fopen("/usr/share/zoneinfo/Europe/Berlin", "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    for (size_t i = 0; i < size; i++) {
        assert_null(df_zone_decode(&context->arena, (df_str){bytes, i}));
        bytes[i] ^= 0x41;
        const df_zone *zone = df_zone_decode(&context->arena, (df_str){bytes, size});
        if (zone) assert_true(df_zone_window(zone, 30000 * DF_DAY, DF_DAY, 0).end > 30000 * DF_DAY);
        bytes[i] ^= 0x41;
    }
}

static void bad_times_and_formats_say_why(void **state) {
    static const char *const cases[][2] = {{"03/04/26", "%d/%m/%Y"}, {"2026-01-01 x", "%F"}, {"13 PM", "%I %p"},
                                           {"2026 366", "%Y %j"},    {"2025-W53", "%G-W%V"}, {"10:00 CET", "%R %Z"},
                                           {"2026-0a-01", "%F"}};
    df_context *context = *state;
    int64_t instant;
    for (size_t i = 0; i < DF_COUNT(cases); i++)
        assert_false(df_time_parse(context, padded(context, cases[i][0]), padded(context, cases[i][1]), DF_STR("UTC"),
                                   &instant));
    assert_fault(context, df_time_parse(context, DF_STR("2026-02-30"), DF_STR("%F"), DF_STR("UTC"), &instant),
                 "cannot parse \"2026-02-30\": expected a time written as \"%F\", but there is no such date or time");
    assert_text(context, df_time_format_problem(context, DF_STR("%F %Q")).value,
                "bad time format \"%F %Q\": \"%Q\" is not a directive");
    assert_true(df_time_format_problem(context, DF_STR("%F %")).present);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(formatting_agrees_with_strftime),
        CONTEXT_TEST(neighbouring_times_each_get_their_own_text),
        CONTEXT_TEST(what_is_written_reads_back),
        CONTEXT_TEST(every_year_is_read_where_it_is_written),
        CONTEXT_TEST(iso_8601_has_many_spellings),
        CONTEXT_TEST(the_ends_of_time_are_safe),
        CONTEXT_TEST(skipped_times_move_forward_and_repeated_ones_come_first),
        CONTEXT_TEST(windows_follow_the_local_clock),
        CONTEXT_TEST(windows_leave_no_gaps_and_never_overlap),
        CONTEXT_TEST(only_zones_are_zones),
        CONTEXT_TEST(a_damaged_zone_file_is_refused_or_harmless),
        CONTEXT_TEST(bad_times_and_formats_say_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
