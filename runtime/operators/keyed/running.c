/* `running`: each row with aggregates of a frame of its key's rows, which is all of them, the last few, or the recent.
 *
 * A frame that slides is a queue of two stacks. The front has a state for each of its rows, covering that row and the
 * newer ones in the front; the back has one state for all that came since. When the front runs out it is made anew. So
 * a row costs the same however long the frame is, and no aggregator has to take a row back. */
#include <string.h>

#include "runtime/operators/keyed/folding.h"

typedef struct suffix {
    int64_t time;
    _Alignas(DF_ARENA_ALIGNMENT) char state[];
} suffix;

typedef struct frame {
    df_timeline rows;
    int64_t row_count;
    /* Caches, unless the frame is all rows: then `state` is theirs. */
    uint64_t generation;
    df_list front; /* Of suffix, the oldest row last. */
    _Alignas(DF_ARENA_ALIGNMENT) char state[];
} frame;

static bool goes_by_time(const df_keyed_plan *plan) { return plan->over >= 0; }
static bool slides(const df_keyed_plan *plan) { return plan->count || goes_by_time(plan); }

static const df_type *describe(df_keyed *self) {
    const df_type *state = self->plan->fold->state;
    size_t size = sizeof(frame) + state->size;
    if (!slides(self->plan)) return DF_RECORD_TYPE(&self->types, size, DF_MEMBER(frame, state, state));
    return DF_RECORD_TYPE(&self->types, size, DF_MEMBER(frame, rows, df_held_rows_type(self, 0)),
                          DF_MEMBER(frame, row_count, &df_int_type));
}

static size_t suffix_size(const df_keyed *self) {
    return sizeof(suffix) + df_aligned_size(self->plan->fold->state->size);
}

static suffix *oldest_suffix(const df_keyed *self, const frame *own) {
    return (suffix *)((char *)own->front.items + (size_t)(own->front.count - 1) * suffix_size(self));
}

static bool push_suffix(df_keyed *self, frame *own, const df_held *row) {
    const df_fold *fold = self->plan->fold;
    df_arena *arena = df_state_arena(self);
    const suffix *newer = own->front.count ? oldest_suffix(self, own) : NULL;
    own->front.count++;
    suffix *added = oldest_suffix(self, own);
    added->time = row->time;
    return fold->start(&self->stage, arena, added->state) &&
           fold->add(&self->stage, arena, added->state, row->bytes, df_held_stamp(self, row)) &&
           (!newer || df_merge_states(self, arena, added->state, newer->state));
}

static int64_t count_from(const df_timeline *rows, df_spot from) {
    int64_t count = -from.index;
    for (int64_t i = from.block; i < rows->blocks.count; i++) count += df_timeline_block(rows, i)->items.count;
    return count;
}

static bool refill_front(df_keyed *self, frame *own, df_spot from) {
    int64_t count = count_from(&own->rows, from);
    if (own->generation != df_store_generation(&self->store) || own->front.capacity < count)
        own->front = (df_list){df_arena_allocate(df_state_arena(self), (size_t)count * suffix_size(self)), 0, count};
    own->generation = df_store_generation(&self->store);
    for (df_spot spot = df_timeline_end(&own->rows); !df_spot_equal(spot, from);) {
        spot = df_timeline_previous(&own->rows, spot);
        if (!push_suffix(self, own, df_held_at(&own->rows, spot))) return false;
    }
    return self->plan->fold->start(&self->stage, df_state_arena(self), own->state);
}

/* The state of the frame that ends with the newest row, which has just been held. */
static const void *slide(df_keyed *self, frame *own, const df_keyed_row *row, int64_t from) {
    const df_fold *fold = self->plan->fold;
    if (own->generation != df_store_generation(&self->store)) own->front.count = 0;
    while (own->front.count && oldest_suffix(self, own)->time < from) own->front.count--;
    if (!own->front.count) {
        df_spot first = goes_by_time(self->plan) ? df_timeline_from(&own->rows, sizeof(df_held), from) : DF_FIRST_SPOT;
        return refill_front(self, own, first) ? oldest_suffix(self, own)->state : NULL;
    }
    void *state = df_arena_allocate(df_scratch_arena(self), fold->state->size);
    memcpy(state, oldest_suffix(self, own)->state, fold->state->size);
    bool added = fold->add(&self->stage, df_state_arena(self), own->state, row->bytes, row->stamp);
    return added && df_merge_states(self, df_scratch_arena(self), state, own->state) ? state : NULL;
}

static const void *state_of_last_rows(df_keyed *self, frame *own, const df_keyed_row *row) {
    df_hold_last(self, &own->rows, row);
    if (own->row_count < self->plan->count) {
        own->row_count++;
    } else {
        df_take_first_held(&own->rows);
        own->front.count -= own->front.count > 0;
    }
    /* A state for each row would take room in proportion to the square of their number. */
    if (self->plan->fold->has_collections)
        return df_fold_rows(self, &own->rows, DF_FIRST_SPOT, df_timeline_end(&own->rows));
    return slide(self, own, row, DF_START_OF_TIME);
}

static void forget_out_of_reach(df_keyed *self, frame *own, int64_t watermark) {
    while (!df_timeline_is_empty(&own->rows) && df_timeline_first_time(&own->rows) + self->plan->over < watermark)
        df_take_first_held(&own->rows);
}

/* Rows that the row's own watermark has put out of reach are left out, whether or not they are still held. */
static const void *state_of_recent_rows(df_keyed *self, frame *own, const df_keyed_row *row) {
    int64_t time = row->stamp.time, from = time - self->plan->over;
    forget_out_of_reach(self, own, self->plan->in_time_order ? time : row->stamp.watermark);
    df_spot spot = df_timeline_from(&own->rows, sizeof(df_held), time + 1);
    bool is_newest = df_spot_equal(spot, df_timeline_end(&own->rows)) && time >= row->stamp.watermark;
    df_hold_at(self, &own->rows, row, &spot);
    if (is_newest && !self->plan->fold->has_collections) return slide(self, own, row, from);
    own->front.count = 0;
    return df_fold_rows(self, &own->rows, df_timeline_from(&own->rows, sizeof(df_held), from),
                        df_timeline_next(&own->rows, spot));
}

static const void *state_of_all_rows(df_keyed *self, frame *own, const df_keyed_row *row, bool is_first) {
    const df_fold *fold = self->plan->fold;
    if (is_first && !fold->start(&self->stage, df_state_arena(self), own->state)) return NULL;
    return fold->add(&self->stage, df_state_arena(self), own->state, row->bytes, row->stamp) ? own->state : NULL;
}

static bool on_row(df_keyed *self, const df_keyed_row *row) {
    bool is_new;
    df_entry *entry = df_write_entry(self, row, &is_new);
    frame *own = df_entry_state(entry);
    if (goes_by_time(self->plan)) df_wake_after(self, entry, row->stamp.time + self->plan->over);
    const void *state = goes_by_time(self->plan) ? state_of_recent_rows(self, own, row)
                        : self->plan->count      ? state_of_last_rows(self, own, row)
                                                 : state_of_all_rows(self, own, row, is_new);
    return state &&
           df_emit_result(self, (df_fold_subject){.key = row->key.bytes, .row = row->bytes}, state, row->stamp);
}

static df_result on_due(df_keyed *self, df_entry *entry, int64_t watermark) {
    if (!goes_by_time(self->plan)) return DF_DONE;
    frame *own = df_entry_state(entry);
    const df_held *newest = df_timeline_last(&own->rows, sizeof *newest);
    if (newest->time + self->plan->over < watermark)
        df_store_remove(&self->store, entry);
    else
        df_wake_after(self, entry, newest->time + self->plan->over);
    return DF_DONE;
}

const df_operator df_running = {.describe = describe, .on_row = on_row, .on_due = on_due};
