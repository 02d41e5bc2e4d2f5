/* Between instants and local times. Sums are taken in 128 bits, and stop at the ends of the range. */
#include "runtime/values/time/zone.h"

typedef __int128 wide_time;

static int64_t clamp(wide_time time) {
    return time < INT64_MIN ? INT64_MIN : time > INT64_MAX ? INT64_MAX : (int64_t)time;
}

/* How many changes are at or before `second`, which is before the last. The search has no branch to mispredict. */
static size_t changes_until(const df_zone *zone, int64_t second) {
    size_t before = 0;
    for (size_t count = zone->change_count; count > 1; count -= count / 2)
        before += zone->changes[before + count / 2 - 1] <= second ? count / 2 : 0;
    return before;
}

static df_clock_span find_span(const df_zone *zone, int64_t second) {
    int64_t last_change = zone->change_count ? zone->changes[zone->change_count - 1] : INT64_MIN;
    if (second < last_change) {
        size_t index = changes_until(zone, second);
        return (df_clock_span){index ? zone->changes[index - 1] : INT64_MIN, zone->changes[index], zone->clocks[index]};
    }
    df_clock_span span = df_zone_rule_span(&zone->rule, second);
    if (span.start < last_change) span.start = last_change;
    return span;
}

df_zone_period df_zone_period_at(const df_zone *zone, int64_t instant) {
    if (!zone) return (df_zone_period){INT64_MIN, INT64_MAX, 0, "UTC"};
    df_clock_span span = find_span(zone, df_floor_divide(instant, DF_SECOND));
    return (df_zone_period){clamp((wide_time)span.start * DF_SECOND), clamp((wide_time)span.end * DF_SECOND),
                            span.clock->offset * DF_SECOND, span.clock->abbreviation};
}

int64_t df_zone_to_local(const df_zone *zone, int64_t instant) {
    return clamp((wide_time)instant + df_zone_period_at(zone, instant).offset);
}

int64_t df_zone_to_instant(const df_zone *zone, int64_t local) {
    df_zone_period period = df_zone_period_at(zone, clamp((wide_time)local - DF_GREATEST_OFFSET_SECONDS * DF_SECOND));
    for (;;) {
        int64_t instant = clamp((wide_time)local - period.offset);
        if (instant < period.end || period.end == INT64_MAX) return instant;
        period = df_zone_period_at(zone, period.end);
        if ((wide_time)local - period.offset < period.start) return instant;
    }
}

/* Windows start at the local times `offset + n * size`. */
typedef struct grid {
    const df_zone *zone;
    int64_t size, offset;
} grid;

/* A period, and how the change of clocks that starts it bears on the grid. */
typedef struct stretch {
    df_zone_period period;
    wide_time counts_from; /* Starts before this repeat earlier ones, and do not count. */
    bool skipped_a_start;
} stretch;

/* The last start at or before `instant`, were the clocks always `clock_offset` ahead. */
static wide_time start_until(const grid *windows, wide_time instant, int64_t clock_offset) {
    wide_time past = (instant + clock_offset - windows->offset) % windows->size;
    return instant - (past < 0 ? past + windows->size : past);
}

static wide_time start_from(const grid *windows, wide_time instant, int64_t clock_offset) {
    return start_until(windows, instant - 1, clock_offset) + windows->size;
}

static stretch stretch_at(const grid *windows, int64_t instant) {
    df_zone_period period = df_zone_period_at(windows->zone, instant);
    if (period.start == INT64_MIN) return (stretch){period, INT64_MIN, false};
    int64_t old_offset = df_zone_period_at(windows->zone, period.start - 1).offset, jump = period.offset - old_offset;
    return (stretch){
        .period = period,
        .counts_from = (wide_time)period.start + (jump < 0 && windows->size > -jump ? -jump : 0),
        .skipped_a_start = start_from(windows, period.start, old_offset) - period.start < jump,
    };
}

static int64_t window_start(const grid *windows, int64_t instant) {
    for (;;) {
        stretch here = stretch_at(windows, instant);
        wide_time start = start_until(windows, instant, here.period.offset);
        if (start >= here.counts_from || here.period.start == INT64_MIN) return clamp(start);
        if (here.skipped_a_start) return here.period.start;
        instant = here.period.start - 1;
    }
}

static int64_t window_end(const grid *windows, int64_t instant) {
    for (stretch here = stretch_at(windows, instant);;) {
        wide_time from = here.counts_from > instant ? here.counts_from : (wide_time)instant + 1;
        wide_time end = start_from(windows, from, here.period.offset);
        if (end < here.period.end || here.period.end == INT64_MAX) return clamp(end);
        here = stretch_at(windows, here.period.end);
        if (here.skipped_a_start) return here.period.start;
    }
}

df_time_span df_zone_window(const df_zone *zone, int64_t instant, int64_t size, int64_t offset) {
    grid windows = {zone, size, offset};
    return (df_time_span){window_start(&windows, instant), window_end(&windows, instant)};
}
