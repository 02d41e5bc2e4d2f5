/* Rows that an operator keeps, on timelines. */
#pragma once

#include "runtime/operators/keyed/operator.h"
#include "runtime/state/timeline.h"

typedef struct df_held {
    int64_t time;
    df_place position;
    int64_t mark; /* The operator's own. */
    df_str bytes;
} df_held;

const df_type *df_held_type(df_keyed *self, const df_type *row);
/* A timeline of that input's rows. */
const df_type *df_held_rows_type(df_keyed *self, uint32_t input);

/* It points to the row's bytes. */
static inline df_held df_as_held(const df_keyed_row *row) {
    return (df_held){.time = row->stamp.time, .position = row->stamp.position, .bytes = row->bytes};
}

static inline df_stamp df_held_stamp(const df_keyed *self, const df_held *row) {
    return (df_stamp){.time = row->time, .watermark = self->passed, .position = row->position};
}

static inline df_held *df_held_at(const df_timeline *rows, df_spot spot) {
    return df_timeline_at(rows, sizeof(df_held), spot);
}

/* It stays readable until the slice ends. */
static inline const df_held *df_take_first_held(df_timeline *rows) {
    const df_held *first = df_timeline_first(rows);
    enum { AHEAD = 6 }; /* A key's rows lie among those of all others. */
    if (df_timeline_block(rows, 0)->items.count > AHEAD) __builtin_prefetch(first[AHEAD].bytes.data);
    df_timeline_remove(rows, sizeof *first, DF_FIRST_SPOT);
    return first;
}

/* Below, at or above 0, in the order of the language: by time, then position, and by value if they have none. */
int df_compare_held(df_keyed *self, uint32_t input, const df_held *one, const df_held *other);

/* Each keeps a copy of the row: before `*spot`, after all others, or in the order of the language, after its equals. */
df_held *df_hold_at(df_keyed *self, df_timeline *rows, const df_keyed_row *row, df_spot *spot);
df_held *df_hold_last(df_keyed *self, df_timeline *rows, const df_keyed_row *row);
df_held *df_hold_in_order(df_keyed *self, df_timeline *rows, const df_keyed_row *row);

/* Keeps the row so that `df_release` can find it, if its input retracts. */
df_held *df_hold_table_row(df_keyed *self, df_timeline *rows, const df_keyed_row *row);
/* Takes out the row that a deletion repeats. False if it is not there, as after a `ttl` has run out. */
bool df_release(df_keyed *self, df_timeline *rows, const df_keyed_row *deletion);
