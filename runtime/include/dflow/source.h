/* The generated side of a source stage, which has two loops over each chunk.
 *
 * The first runs as soon as the chunk is decoded, and has no effects: it takes the rows through `eventTime`, to find
 * the chunk's latest time. Once the sequencer has put the chunks in order and so knows the watermark at the start of
 * this one, the second judges lateness and runs the rest of the chain. All threads do both. */
#pragma once

#include <dflow/format.h>
#include <dflow/stage.h>

/* A lag so long that the watermark stays below every window. */
#define DF_NO_LAG (6 * DF_TIME_LIMIT)

typedef struct df_timed_row {
    int64_t time;
    size_t record; /* Which of the chunk's rows it came from. */
} df_timed_row;

/* What the first loop found. */
typedef struct df_timed_rows {
    int64_t read_at; /* Given: the clock when the chunk was read. */
    df_buffer times; /* df_timed_row */
    df_buffer rows;  /* Empty if no operator stands before `eventTime`: the rows are then the chunk's own. */
} df_timed_rows;

DF_COLD void df_fault_time_limit(df_context *context, const char *place);

DF_INLINE bool df_timed_rows_add(df_context *context, df_timed_rows *timed, size_t record, int64_t time,
                                 const char *place) {
    if (DF_UNLIKELY((uint64_t)time + DF_TIME_LIMIT > 2 * DF_TIME_LIMIT)) {
        df_fault_time_limit(context, place);
        return false;
    }
    *(df_timed_row *)df_buffer_extend(&timed->times, sizeof(df_timed_row)) = (df_timed_row){time, record};
    return true;
}

/* A tombstone has no time. It is passed on with the earliest, which raises no watermark that matters. */
DF_INLINE void df_timed_rows_add_tombstone(df_timed_rows *timed, size_t record) {
    *(df_timed_row *)df_buffer_extend(&timed->times, sizeof(df_timed_row)) = (df_timed_row){-DF_TIME_LIMIT, record};
}

/* A split's watermark, and the line that set it. */
typedef struct df_split_clock {
    int64_t watermark;
    df_place raised_by;
} df_split_clock;

/* Some of a chunk's rows, for the second loop. */
typedef struct df_slice {
    const void *rows;
    const df_timed_row *times; /* NULL in a branch without `eventTime`. */
    const uint32_t *lines;
    size_t from, to;
    df_place first_position, first_line;
    const bool *deletes; /* Of each of the chunk's rows, for a table or where there are tombstones. */
    int64_t lag;
    int64_t horizon; /* A row with a later time does not raise the watermark. */
    df_split_clock clock;
} df_slice;

DF_INLINE df_stamp df_slice_stamp(const df_slice *slice, size_t index) {
    return (df_stamp){.watermark = DF_START_OF_TIME, .position = slice->first_position + index};
}

/* Stamps a row with the watermark so far, then lets the row raise it. */
DF_INLINE df_stamp df_slice_timed_stamp(df_slice *slice, size_t index, bool has_horizon) {
    df_timed_row row = slice->times[index];
    df_split_clock clock = slice->clock;
    int64_t watermark = has_horizon && row.time > slice->horizon ? DF_START_OF_TIME : row.time - slice->lag;
    df_place line = slice->first_line + slice->lines[row.record];
    bool raises = __builtin_expect_with_probability(watermark > clock.watermark, true, 0.5);
    slice->clock.watermark = raises ? watermark : clock.watermark;
    slice->clock.raised_by = raises ? line : clock.raised_by;
    return (df_stamp){row.time, clock.watermark, clock.raised_by, .position = slice->first_position + row.record};
}

/* The rows of a table have no position, since a deletion could not repeat it. */
DF_INLINE df_stamp df_slice_change(const df_slice *slice, df_stamp stamp) {
    stamp.deletes = slice->deletes[stamp.position - slice->first_position];
    stamp.position = 0;
    return stamp;
}

enum { DF_SELECTED_ROWS = 256 };

/* The rows that a filter has kept, of a block of a slice. */
typedef struct df_selection {
    size_t indexes[DF_SELECTED_ROWS];
    df_stamp stamps[DF_SELECTED_ROWS];
} df_selection;

DF_INLINE size_t df_selection_end(const df_slice *slice, size_t from) {
    return slice->to - from < DF_SELECTED_ROWS ? slice->to : from + DF_SELECTED_ROWS;
}

typedef enum df_branch_kind { DF_BRANCH_PLAIN, DF_BRANCH_TIMED, DF_BRANCH_REJECTED } df_branch_kind;

/* One way out of a source: its rows as they are, its rows through one `eventTime`, or what it could not read. */
typedef struct df_branch {
    df_branch_kind kind;
    bool (*find_times)(df_stage *stage, const df_chunk *chunk, df_timed_rows *timed);
    int64_t lag;
    bool (*run)(df_stage *stage, df_slice *slice);
    const char *name; /* What its watermarks are filed under. */
    bool by_clock;    /* `processingTime` */
    int64_t idle;     /* 0 for never. */
    bool has_horizon;
    int64_t max_ahead;
} df_branch;

DF_INLINE bool df_branch_has_lag(const df_branch *branch) {
    return branch->kind == DF_BRANCH_TIMED && branch->lag != DF_NO_LAG;
}

DF_INLINE int64_t df_branch_horizon(const df_branch *branch, int64_t clock) {
    return branch->has_horizon ? clock + branch->max_ahead : DF_END_OF_TIME;
}

typedef struct df_format_plan {
    const df_format *format; /* NULL for a connector that has none. */
    df_settings settings;
    const void *codec;
} df_format_plan;

/* What becomes of a message without a value. */
typedef enum df_tombstones {
    DF_TOMBSTONES_UNREADABLE,
    DF_TOMBSTONES_SKIPPED, /* The format gives a table, but knows no key to delete by. */
    DF_TOMBSTONES_DECODED, /* The format makes a deletion of each that has a key. */
    DF_TOMBSTONES_DELETE,  /* Each is a row that is marked in `deletes`, and goes only to `latest`. */
} df_tombstones;

typedef struct df_message_plan {
    bool has_fields; /* The row has some that come from the message, such as `_key`, rather than from its value. */
    df_tombstones tombstones;
    const char *const *key_fields; /* Those that `latest` is keyed by, which a tombstone's key stands for. */
    size_t key_field_count;
} df_message_plan;

/* The row type without the fields that come from the message, but laid out the same. */
const df_type *df_message_value_type(df_arena *arena, const df_type *row);

DF_INLINE const bool *df_deletes_of(const df_chunk *chunk) {
    return chunk->deletes.size ? (const bool *)chunk->deletes.data : NULL;
}

DF_INLINE bool df_is_tombstone(const bool *deletes, size_t record) { return deletes && deletes[record]; }

typedef struct df_source_connector df_source_connector;

typedef struct df_source_plan {
    const df_source_connector *connector;
    df_settings settings;
    const df_type *row;
    df_format_plan format;
    df_decode_function *decode;
    df_message_plan messages;
    bool keeps_unreadable; /* `rejected` leads to a sink, though perhaps in another pass. */
    const df_branch *branches;
    uint32_t branch_count;
    uint32_t wave; /* It starts once the sources of lower waves have been read to their present end. */
    uint32_t pack; /* The splits of all sources of one pack, other than 0, keep level in event time. */
} df_source_plan;
