/* Tumbling and sliding windows, and the rules that make a row late. */
#pragma once

#include <dflow/context.h>
#include <dflow/stamp.h>

/* Window number n is [n * every + offset, that + size). Tumbling windows have `every` equal to `size`. Those that
 * follow a zone's clocks differ in length, and are numbered by their ends. */
typedef struct df_windows {
    int64_t size, every, offset;
    int64_t lateness; /* How long after its end a window still takes rows. */
    df_str zone;      /* Its `data` is NULL if there is none. */
} df_windows;

/* The windows numbered `first` to `last`. There are none if `first` is the greater. */
typedef struct df_range {
    int64_t first, last;
} df_range;

DF_INLINE int64_t df_window_end(df_windows windows, int64_t number) {
    return windows.zone.data ? number : number * windows.every + windows.offset + windows.size;
}

int64_t df_window_start(df_context *context, df_windows windows, int64_t end);

DF_INLINE int64_t df_first_window_ending_after(df_windows windows, int64_t time) {
    return df_floor_divide(time - windows.offset - windows.size, windows.every) + 1;
}

int64_t df_zoned_window_end(df_context *context, const df_windows *windows, int64_t time);

/* The windows that hold `time`. Only windows with gaps between them can give none. */
DF_INLINE df_range df_windows_holding(df_context *context, df_windows windows, int64_t time) {
    if (windows.zone.data) {
        int64_t end = df_zoned_window_end(context, &windows, time);
        return (df_range){end, end};
    }
    int64_t last = df_floor_divide(time - windows.offset, windows.every);
    bool is_multiple = windows.size % windows.every == 0;
    return (df_range){
        is_multiple ? last + 1 - windows.size / windows.every : df_first_window_ending_after(windows, time), last};
}

/* The watermark from which the window takes no more rows. */
DF_INLINE int64_t df_window_closes_at(df_windows windows, int64_t number) {
    return df_window_end(windows, number) + windows.lateness;
}

/* Leaves out of `range` the windows that `watermark` has closed. False if that is all of them: the row is late. */
DF_INLINE bool df_keep_open_windows(df_windows windows, df_range *range, int64_t watermark) {
    if (DF_LIKELY(df_window_closes_at(windows, range->first) > watermark)) return true;
    if (df_window_closes_at(windows, range->last) <= watermark) return false;
    range->first = df_first_window_ending_after(windows, watermark - windows.lateness);
    return true;
}

/* The watermark from which a row is late for a session, a join in time or `ordered`. */
DF_INLINE int64_t df_row_late_from(df_stamp stamp, int64_t lateness) { return stamp.time + lateness + 1; }

/* The late rows of one operator that no `late` takes, for the warning. */
typedef struct df_late_rows {
    uint64_t count;
    uint64_t left_behind; /* Those of them that no row of their own split made late: it was idle, or new. */
    /* For the latest of the others: how far the watermark was past the first at which it was late. */
    int64_t overshoot;
    df_place raised_by;
} df_late_rows;

DF_COLD void df_late_rows_merge(df_late_rows *late, df_late_rows more);

DF_INLINE void df_count_late(df_late_rows *late, df_stamp stamp, int64_t late_from) {
    df_late_rows_merge(
        late, (df_late_rows){1, !df_place_count(stamp.raised_by), stamp.watermark - late_from, stamp.raised_by});
}
