#include "runtime/values/time/zone.h"

enum { HOUR_SECONDS = 60 * 60, DEFAULT_CHANGE_TIME = 2 * HOUR_SECONDS, FIRST_OF_MARCH = 60 };

static bool scan_abbreviation(df_scanner *in, df_zone_clock *clock) {
    bool quoted = df_scan_byte(in, '<');
    size_t size = 0;
    for (int byte; byte = df_scan_peek(in), quoted ? byte > ' ' && byte <= 'z' && byte != '>' : df_is_letter(byte);) {
        if (size == DF_LONGEST_ABBREVIATION) return false;
        clock->abbreviation[size++] = *in->next++;
    }
    return size > 0 && (!quoted || df_scan_byte(in, '>'));
}

static bool scan_seconds(df_scanner *in, int *total) {
    bool negative = df_scan_minus(in);
    int hours, minutes = 0, seconds = 0;
    if (!df_scan_number(in, 1, 3, &hours)) return false;
    if (df_scan_byte(in, ':') && !df_scan_number(in, 1, 2, &minutes)) return false;
    if (df_scan_byte(in, ':') && !df_scan_number(in, 1, 2, &seconds)) return false;
    *total = (negative ? -1 : 1) * ((hours * 60 + minutes) * 60 + seconds);
    return true;
}

/* POSIX counts offsets westward. */
static bool scan_clock_offset(df_scanner *in, df_zone_clock *clock) {
    int westward;
    if (!scan_seconds(in, &westward)) return false;
    clock->offset = -westward;
    return westward > -DF_GREATEST_OFFSET_SECONDS && westward < DF_GREATEST_OFFSET_SECONDS;
}

static bool scan_within(df_scanner *in, int least, int greatest, int *number) {
    return df_scan_number(in, 1, 3, number) && *number >= least && *number <= greatest;
}

static bool scan_change_day(df_scanner *in, df_yearly_change *change) {
    if (df_scan_byte(in, 'M')) {
        change->kind = DF_WEEKDAY_OF_MONTH;
        return scan_within(in, 1, 12, &change->month) && df_scan_byte(in, '.') &&
               scan_within(in, 1, 5, &change->week) && df_scan_byte(in, '.') && scan_within(in, 0, 6, &change->day);
    }
    change->kind = df_scan_byte(in, 'J') ? DF_DAY_WITHOUT_LEAP : DF_DAY_FROM_ZERO;
    return scan_within(in, 0, 365, &change->day);
}

static bool scan_change(df_scanner *in, df_yearly_change *change) {
    change->time = DEFAULT_CHANGE_TIME;
    return df_scan_byte(in, ',') && scan_change_day(in, change) &&
           (!df_scan_byte(in, '/') || scan_seconds(in, &change->time));
}

bool df_zone_rule_parse(df_str text, df_zone_rule *rule) {
    df_scanner in = df_scan(text);
    *rule = (df_zone_rule){0};
    if (!scan_abbreviation(&in, &rule->standard) || !scan_clock_offset(&in, &rule->standard)) return false;
    if (df_scan_ended(&in)) return true;
    rule->has_summer = true;
    rule->summer.offset = rule->standard.offset + HOUR_SECONDS;
    return scan_abbreviation(&in, &rule->summer) &&
           (df_scan_peek(&in) == ',' || scan_clock_offset(&in, &rule->summer)) &&
           scan_change(&in, &rule->summer_start) && scan_change(&in, &rule->summer_end) && df_scan_ended(&in);
}

static int64_t change_day(const df_yearly_change *change, int year) {
    if (change->kind == DF_DAY_FROM_ZERO) return df_new_year(year) + change->day;
    if (change->kind == DF_DAY_WITHOUT_LEAP)
        return df_new_year(year) + change->day - 1 + (change->day >= FIRST_OF_MARCH && df_is_leap_year(year));
    int earliest =
        change->week == 5 ? df_days_in_month(df_is_leap_year(year), change->month) - 6 : 7 * change->week - 6;
    return df_next_weekday(df_day_of_date((df_date){year, change->month, earliest}), change->day);
}

static int64_t change_second(const df_yearly_change *change, int year, const df_zone_clock *before) {
    return change_day(change, year) * DF_DAY_SECONDS + change->time - before->offset;
}

static void narrow(df_clock_span *span, int64_t second, int64_t change, const df_zone_clock *after) {
    if (change > second && change < span->end) span->end = change;
    if (change <= second && change >= span->start) *span = (df_clock_span){change, span->end, after};
}

df_clock_span df_zone_rule_span(const df_zone_rule *rule, int64_t second) {
    df_clock_span span = {INT64_MIN, INT64_MAX, &rule->standard};
    if (!rule->has_summer) return span;
    int this_year = df_date_of_day(df_floor_divide(second, DF_DAY_SECONDS)).year;
    for (int year = this_year - 1; year <= this_year + 1; year++) {
        narrow(&span, second, change_second(&rule->summer_start, year, &rule->standard), &rule->summer);
        narrow(&span, second, change_second(&rule->summer_end, year, &rule->summer), &rule->standard);
    }
    return span;
}
