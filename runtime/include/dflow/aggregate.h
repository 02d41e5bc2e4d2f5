/* Aggregation, in two steps. Each instance upstream adds its rows to partial states in a combiner, and only those
 * cross the exchange, to be merged by the instance that owns the key.
 *
 * States are filed in panes, by the range of windows that their rows count in, so a row updates one state however many
 * windows hold it. An aggregate without a window has a single pane. */
#pragma once

#include <dflow/stage.h>
#include <dflow/table.h>
#include <dflow/windows.h>

/* The generated part. A group is `struct { uint64_t hash; Key key; State state; }`. */
typedef struct df_aggregator {
    const df_type *key, *state;
    size_t group_size, key_offset, state_offset, state_size;
    size_t key_text_offset; /* Of the key's first string within a group, or 0 if it has none. */
    /* `key` is another group. */
    df_has_key *same_key;
    /* Moves what a key or state points to into the arena. NULL where it points to nothing. */
    void (*keep_key)(df_arena *arena, void *group);
    void (*keep_state)(df_arena *arena, void *state);
    /* False after a fault. */
    bool (*merge)(df_context *context, df_arena *state_arena, void *state, const void *other);
    /* Write and read a key and a state. What is read points into the bytes and the context's arena. */
    void (*put_key)(df_buffer *buffer, const void *group);
    void (*put_state)(df_buffer *buffer, const void *state);
    void (*get)(df_context *context, df_str key, df_cursor *state, void *group);
} df_aggregator;

typedef struct df_pane {
    df_range range;
    df_table groups;
    struct df_pane *next_spare;
} df_pane;

enum { DF_RECENT_PANES = 16 };

/* A zeroed set of panes is empty and ready. */
typedef struct df_panes {
    df_pane *recent[DF_RECENT_PANES];
    df_table by_range;
    df_buffer heap; /* Of df_pane *, the earliest first window on top. */
    df_pane *spares;
} df_panes;

df_pane *df_panes_find_or_add(df_panes *panes, df_range range);

DF_INLINE df_pane **df_panes_recent(df_panes *panes, df_range range) {
    return &panes->recent[(uint64_t)(range.first * 3 + range.last * 2) % DF_RECENT_PANES];
}

DF_INLINE df_pane *df_panes_at(df_panes *panes, df_range range) {
    df_pane *pane = *df_panes_recent(panes, range);
    if (DF_LIKELY(pane && pane->range.first == range.first && pane->range.last == range.last)) return pane;
    return df_panes_find_or_add(panes, range);
}

/* Finding a group follows three pointers, one after another: to its slot, its entry and its key's text. Once those no
 * longer fit in the cache, rows wait in a short queue, so that the memory of many is fetched at once. A queued row
 * starts with this. */
typedef struct df_group_address {
    df_pane *pane;
    uint64_t hash;
    uint32_t likely; /* As from `df_table_likely`, once the fetching has started. */
} df_group_address;

enum { DF_QUEUED_ROWS = 32 };

typedef struct df_combiner {
    const struct df_aggregate_plan *plan;
    df_panes panes;
    df_arena arena; /* What keys and states point to. */
    size_t most_bytes;
    uint64_t groups_held;
    uint64_t rows_added, groups_added; /* Since it was last emptied. */
    uint64_t rows_to_pass;             /* While above 0, keys are not looked for: they have not been repeating. */

    bool queues_rows; /* It changes only while the queue is empty. */
    size_t queued_count;
    void *queue;
} df_combiner;

#define DF_NO_WINDOW ((df_range){0, 0})

/* The group of this key, or NULL: the caller then sets the key and state of `df_combiner_add`'s. */
DF_INLINE void *df_combiner_find(df_combiner *combiner, df_group_address address, size_t group_size,
                                 df_has_key *has_key, const void *key) {
    combiner->rows_added++;
    if (DF_UNLIKELY(combiner->rows_to_pass)) return NULL;
    return df_table_find_likely(&address.pane->groups, group_size, address.hash, address.likely, has_key, key);
}

void *df_combiner_add(df_combiner *combiner, df_pane *pane, uint64_t hash);

/* Room for one more row, of that pane and hash. */
DF_INLINE void *df_combiner_enqueue(df_combiner *combiner, size_t row_size, const df_pane *pane, uint64_t hash) {
    df_table_prefetch_slot(&pane->groups, hash);
    return (char *)combiner->queue + row_size * combiner->queued_count++;
}

/* Starts fetching the groups of the queued rows, and returns how many the caller must now add. */
size_t df_combiner_take_queue(df_combiner *combiner);

/* A group whose window has closed. Its state is that of the whole window, which may not be the one inside `group`. */
typedef struct df_closed_group {
    const void *group, *state;
} df_closed_group;

typedef struct df_closed_groups {
    int64_t window_start, window_end;
    const df_closed_group *items;
    size_t count;
} df_closed_groups;

typedef struct df_aggregate_plan {
    const df_aggregator *aggregator;
    df_windows windows; /* All zero without a window: the groups are then emitted when input ends. */
    bool (*run)(df_stage *stage, const df_closed_groups *closed);
    /* These two belong to the stage upstream. Without them, it never queues rows. */
    size_t queued_row_size;
    bool (*add_queued)(df_stage *stage, df_combiner *combiner);
} df_aggregate_plan;
