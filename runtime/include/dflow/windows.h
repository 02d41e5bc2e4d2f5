/* Tumbling and sliding windows, and the rule that makes a row late. */
#pragma once

#include <dflow/stamp.h>

/* Window number n is [n * every + offset, that + size). Tumbling windows have `every` equal to `size`. */
typedef struct df_windows {
    int64_t size, every, offset;
} df_windows;

/* The windows numbered `first` to `last`. There are none if `first` is the greater. */
typedef struct df_range {
    int64_t first, last;
} df_range;

DF_INLINE int64_t df_window_start(df_windows windows, int64_t number) {
    return number * windows.every + windows.offset;
}

DF_INLINE int64_t df_window_end(df_windows windows, int64_t number) {
    return df_window_start(windows, number) + windows.size;
}

DF_INLINE int64_t df_first_window_ending_after(df_windows windows, int64_t time) {
    return df_floor_divide(time - windows.offset - windows.size, windows.every) + 1;
}

/* The windows that hold `time`. Only windows with gaps between them can give none. */
DF_INLINE df_range df_windows_holding(df_windows windows, int64_t time) {
    int64_t last = df_floor_divide(time - windows.offset, windows.every);
    bool is_multiple = windows.size % windows.every == 0;
    return (df_range){
        is_multiple ? last + 1 - windows.size / windows.every : df_first_window_ending_after(windows, time), last};
}

/* Leaves out of `range` the windows that `watermark` has closed. False if that is all of them: the row is late. */
DF_INLINE bool df_keep_open_windows(df_windows windows, df_range *range, int64_t watermark) {
    if (DF_LIKELY(df_window_end(windows, range->first) > watermark)) return true;
    range->first = df_first_window_ending_after(windows, watermark);
    return range->first <= range->last;
}

/* The late rows of one window operator that no `late` takes, for the warning. */
typedef struct df_late_rows {
    uint64_t count;
    int64_t overshoot; /* How far past the end of its last window the watermark was, for the latest row. */
    df_place raised_by;
} df_late_rows;

DF_COLD void df_late_rows_merge(df_late_rows *late, df_late_rows more);

DF_INLINE void df_count_late(df_late_rows *late, df_windows windows, df_range range, df_stamp stamp) {
    df_late_rows_merge(late, (df_late_rows){1, stamp.watermark - df_window_end(windows, range.last), stamp.raised_by});
}
