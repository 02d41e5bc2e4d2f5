/* What travels with a row besides its fields. */
#pragma once

#include <dflow/buffer.h>

#define DF_START_OF_TIME INT64_MIN
#define DF_END_OF_TIME INT64_MAX

/* Event times, lags and window sizes stay within this many microseconds of zero (36,000 years), so that sums of a few
 * of them cannot overflow. */
#define DF_TIME_LIMIT (INT64_C(1) << 60)

/* A place in the job's input: a split, numbered in order of name, and a count of rows or lines within it. */
typedef uint64_t df_place;
enum { DF_PLACE_COUNT_BITS = 44 };

DF_INLINE df_place df_place_in(uint32_t split, uint64_t count) {
    return (uint64_t)split << DF_PLACE_COUNT_BITS | count;
}

DF_INLINE uint64_t df_place_count(df_place place) { return place & ((UINT64_C(1) << DF_PLACE_COUNT_BITS) - 1); }

/* Set in the position that an aggregator sees, it makes that negative: rows of one position then go by value. */
#define DF_TIES_BY_VALUE (UINT64_C(1) << 63)

typedef struct df_stamp {
    int64_t time;
    /* Of the row's own split, just before the row was read. Lateness is judged by this alone. On a table's change, it
     * is the moment of the change. */
    int64_t watermark;
    df_place raised_by; /* The line that set that watermark. Its count is 0 if none did. */
    df_place position;  /* Counts rows from 1. It is 0 for a row that an operator made. */
    bool deletes;       /* It takes a row out of a table, and repeats that row's fields, time and position. */
} df_stamp;

/* Member by member: GCC would build it on the stack and copy it with wider loads, which stall. */
DF_INLINE void df_store_stamp(df_stamp *to, df_stamp stamp) {
    to->time = stamp.time;
    to->watermark = stamp.watermark;
    to->raised_by = stamp.raised_by;
    to->position = stamp.position;
    to->deletes = stamp.deletes;
}

/* How far event time had come with the row. */
DF_INLINE int64_t df_stamp_moment(df_stamp stamp) { return df_greatest(stamp.time, stamp.watermark); }

/* `changes()` makes a row of each, at the moment of the change. */
DF_INLINE df_stamp df_stamp_of_change(df_stamp stamp) {
    return (df_stamp){df_stamp_moment(stamp), stamp.watermark, stamp.raised_by, .position = 0};
}

/* Where inputs meet, time may have gone on without one that was idle. Otherwise this changes nothing. */
DF_INLINE void df_stamp_catch_up(df_stamp *stamp, int64_t watermark) {
    if (DF_LIKELY(watermark <= stamp->watermark)) return;
    stamp->watermark = watermark;
    stamp->raised_by = 0;
}

/* A row that an operator made is never late. */
DF_INLINE df_stamp df_stamp_at(int64_t time) { return (df_stamp){.time = time, .watermark = DF_START_OF_TIME}; }

/* A batch carries only the parts of a stamp that something downstream reads. */
enum { DF_STAMP_TIME = 1, DF_STAMP_WATERMARK = 2, DF_STAMP_POSITION = 4, DF_STAMP_CHANGE = 8 };

DF_INLINE void df_put_stamp(df_buffer *buffer, df_stamp stamp, unsigned parts) {
    if (parts & DF_STAMP_TIME) df_buffer_append(buffer, &stamp.time, sizeof stamp.time);
    if (parts & DF_STAMP_WATERMARK) df_buffer_append(buffer, &stamp.watermark, sizeof stamp.watermark);
    if (parts & DF_STAMP_WATERMARK) df_buffer_append(buffer, &stamp.raised_by, sizeof stamp.raised_by);
    if (parts & DF_STAMP_POSITION) df_buffer_append(buffer, &stamp.position, sizeof stamp.position);
    if (parts & DF_STAMP_CHANGE) df_buffer_append(buffer, &stamp.deletes, sizeof stamp.deletes);
}

DF_INLINE df_stamp df_get_stamp(df_cursor *cursor, unsigned parts) {
    df_stamp stamp = df_stamp_at(0);
    if (parts & DF_STAMP_TIME) df_cursor_read(cursor, &stamp.time, sizeof stamp.time);
    if (parts & DF_STAMP_WATERMARK) df_cursor_read(cursor, &stamp.watermark, sizeof stamp.watermark);
    if (parts & DF_STAMP_WATERMARK) df_cursor_read(cursor, &stamp.raised_by, sizeof stamp.raised_by);
    if (parts & DF_STAMP_POSITION) df_cursor_read(cursor, &stamp.position, sizeof stamp.position);
    if (parts & DF_STAMP_CHANGE) df_cursor_read(cursor, &stamp.deletes, sizeof stamp.deletes);
    return stamp;
}
