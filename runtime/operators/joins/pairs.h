/* What all joins share: the rows of two sides, and the rows `{ left, right }` that are made of them. */
#pragma once

#include "runtime/operators/keyed/held.h"

enum { DF_LEFT, DF_RIGHT };

static inline uint32_t df_other_side(uint32_t side) { return side ^ 1; }

static inline bool df_keeps_unmatched(const df_keyed *self, uint32_t side) {
    return self->plan->inputs[side].keeps_unmatched;
}

typedef struct df_sides {
    df_timeline rows[2];
    df_spot next[2]; /* While `df_emit_all_pairs` is paused. */
} df_sides;

const df_type *df_sides_type(df_keyed *self);

static inline bool df_sides_are_empty(const df_sides *sides) {
    return df_timeline_is_empty(&sides->rows[DF_LEFT]) && df_timeline_is_empty(&sides->rows[DF_RIGHT]);
}

/* Whether its key is null, and its side gives nothing for a row without a match. */
bool df_can_never_show(const df_keyed *self, const df_keyed_row *row);

/* `row` is of that side, and `partner` of the other, or NULL for none. */
bool df_emit_pair(df_keyed *self, uint32_t side, df_str row, const df_str *partner, df_stamp stamp);
/* Each pair, or each unmatched row. With `by_row_time` a row has the later of its times in place of the stamp's. After
 * DF_MORE it goes on where it stopped. */
df_result df_emit_all_pairs(df_keyed *self, df_sides *sides, df_stamp stamp, bool by_row_time);

/* Gives the row to `late`, or counts it. It was late from that watermark on. */
bool df_emit_late(df_keyed *self, const df_keyed_row *row, int64_t late_from);
