/* The Gregorian calendar, time zones and time formats. An instant is microseconds since 1970 in UTC; a local time is
 * the same count as a wall clock shows it. Zones and formats never change once made, so threads may share them. */
#pragma once

#include <dflow/parse.h>
#include <dflow/strings.h>

#define DF_MILLISECOND ((int64_t)1000)
#define DF_SECOND (1000 * DF_MILLISECOND)
#define DF_MINUTE (60 * DF_SECOND)
#define DF_HOUR (60 * DF_MINUTE)
#define DF_DAY (24 * DF_HOUR)

typedef struct df_date {
    int year, month, day; /* Months and days count from 1. */
} df_date;

/* Days count from 1970-01-01. */
__attribute__((const)) df_date df_date_of_day(int64_t day);
__attribute__((const)) int64_t df_day_of_date(df_date date);

/* "UTC", an offset such as "+02:00", or a name in the system's tzdata (under $TZDIR, or /usr/share/zoneinfo). It lives
 * in the arena. On failure NULL, with a sentence in `*problem` that names the zone. Wherever a zone is taken, NULL is
 * UTC. */
const df_zone *df_zone_open(df_arena *arena, df_str name, const char **problem);

/* The instants [start, end) over which a zone's clocks run evenly. INT64_MIN and INT64_MAX stand for ever. */
typedef struct df_zone_period {
    int64_t start, end;
    int64_t offset; /* Local time less the instant. */
    const char *abbreviation;
} df_zone_period;

df_zone_period df_zone_period_at(const df_zone *zone, int64_t instant);
/* Stops at the ends of the range. */
int64_t df_zone_to_local(const df_zone *zone, int64_t instant);
/* A repeated local time is its first occurrence. A skipped one moves forward by the length of the gap. */
int64_t df_zone_to_instant(const df_zone *zone, int64_t local);

typedef struct df_time_span {
    int64_t start, end;
} df_time_span;

/* The tumbling window that holds `instant`, where windows start at the local times `offset + n * size`. A start that
 * the clocks skip moves to the end of the gap. One that they repeat counts twice only if a whole window fits in the
 * repeated time. This costs a few searches, so keep the answer while rows fall inside it. */
df_time_span df_zone_window(const df_zone *zone, int64_t instant, int64_t size, int64_t offset);

/* A strftime pattern, compiled. stdlib/time.dflow lists the directives. */
typedef struct df_time_format df_time_format;

/* As df_zone_open. */
const df_time_format *df_time_format_compile(df_arena *arena, df_str pattern, const char **problem);
/* The room that df_time_format_print needs. */
size_t df_time_format_room(const df_time_format *format);
char *df_time_format_print(const df_time_format *format, const df_zone *zone, char *to, int64_t instant);
/* `zone` applies unless the text has an offset. */
df_text_problem df_time_format_parse(const df_time_format *format, const df_zone *zone, df_str text, int64_t *instant);

/* The rest is for stdlib/time.dflow, which documents it. The context remembers zones and formats by their text. */

df_optional_str df_time_zone_problem(df_context *context, df_str zone);
df_optional_str df_time_format_problem(df_context *context, df_str pattern);
bool df_time_print(df_context *context, int64_t instant, df_str pattern, df_str zone, df_str *result);
bool df_time_parse(df_context *context, df_str text, df_str pattern, df_str zone, int64_t *result);
bool df_time_to_local(df_context *context, int64_t instant, df_str zone, int64_t *result);

DF_INLINE int64_t df_time_to_millis(df_context *context, int64_t instant) {
    (void)context;
    return df_floor_divide(instant, DF_MILLISECOND);
}

DF_INLINE int64_t df_time_to_seconds(df_context *context, int64_t instant) {
    (void)context;
    return df_floor_divide(instant, DF_SECOND);
}

/* Whole units of local time since 1970. The default zone costs nothing. */
DF_INLINE bool df_time_count(df_context *context, int64_t instant, df_str zone, int64_t unit, int64_t *count) {
    int64_t local = instant;
    bool known = df_str_equal(zone, DF_STR("UTC")) || df_time_to_local(context, instant, zone, &local);
    *count = df_floor_divide(local, unit);
    return known;
}

DF_INLINE bool df_time_year(df_context *context, int64_t instant, df_str zone, int64_t *result) {
    bool known = df_time_count(context, instant, zone, DF_DAY, result);
    *result = df_date_of_day(*result).year;
    return known;
}

DF_INLINE bool df_time_month(df_context *context, int64_t instant, df_str zone, int64_t *result) {
    bool known = df_time_count(context, instant, zone, DF_DAY, result);
    *result = df_date_of_day(*result).month;
    return known;
}

DF_INLINE bool df_time_day(df_context *context, int64_t instant, df_str zone, int64_t *result) {
    bool known = df_time_count(context, instant, zone, DF_DAY, result);
    *result = df_date_of_day(*result).day;
    return known;
}

DF_INLINE bool df_time_hour(df_context *context, int64_t instant, df_str zone, int64_t *result) {
    bool known = df_time_count(context, instant, zone, DF_HOUR, result);
    *result -= df_floor_divide(*result, 24) * 24;
    return known;
}

DF_INLINE bool df_time_minute(df_context *context, int64_t instant, df_str zone, int64_t *result) {
    bool known = df_time_count(context, instant, zone, DF_MINUTE, result);
    *result -= df_floor_divide(*result, 60) * 60;
    return known;
}
