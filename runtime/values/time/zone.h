/* A zone as tzdata describes it (RFC 8536): a list of changes of its clocks, then a yearly rule for all time after.
 * Times and offsets here are in seconds. */
#pragma once

#include "runtime/values/time/calendar.h"

enum { DF_LONGEST_ABBREVIATION = 15, DF_GREATEST_OFFSET_SECONDS = 26 * 60 * 60 };

typedef struct df_zone_clock {
    int32_t offset;
    char abbreviation[DF_LONGEST_ABBREVIATION + 1];
} df_zone_clock;

/* When in each year the clocks change. */
typedef struct df_yearly_change {
    enum { DF_WEEKDAY_OF_MONTH, DF_DAY_WITHOUT_LEAP, DF_DAY_FROM_ZERO } kind;
    int month, week; /* Week 5 is the last. */
    int day;
    int time; /* On the clock before the change. It may be negative, or past the end of the day. */
} df_yearly_change;

typedef struct df_zone_rule {
    df_zone_clock standard, summer;
    bool has_summer;
    df_yearly_change summer_start, summer_end;
} df_zone_rule;

struct df_zone {
    size_t change_count;
    const int64_t *changes;             /* Ascending. */
    const df_zone_clock *const *clocks; /* The clock before each change. */
    df_zone_rule rule;
};

/* The seconds [start, end) over which one clock holds. */
typedef struct df_clock_span {
    int64_t start, end;
    const df_zone_clock *clock;
} df_clock_span;

/* POSIX's TZ syntax, such as `CET-1CEST,M3.5.0,M10.5.0/3`. */
bool df_zone_rule_parse(df_str text, df_zone_rule *rule);
df_clock_span df_zone_rule_span(const df_zone_rule *rule, int64_t second);

/* NULL if the bytes are not a TZif file that can be used. */
const df_zone *df_zone_decode(df_arena *arena, df_str file);
