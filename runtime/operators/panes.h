/* The open panes of an aggregate: found by their range of windows, and taken out in order of their first window, so
 * that closing a window never scans the open ones. */
#pragma once

#include <dflow/aggregate.h>

#include "runtime/state/entry.h"

size_t df_panes_count(const df_panes *panes);
/* In no particular order, but index 0 has the earliest first window. */
df_pane *df_panes_get(const df_panes *panes, size_t index);

/* Takes out the pane at index 0. The caller gives it back with `df_panes_recycle`. */
df_pane *df_panes_take_earliest(df_panes *panes);
void df_panes_recycle(df_panes *panes, df_pane *pane);
void df_panes_free(df_panes *panes);

/* Whether the watermark closes that window of the aggregate. */
bool df_window_is_closed(const df_aggregate_plan *plan, int64_t window, int64_t watermark);

/* Partial states, on an edge and in a snapshot alike, are the stored entries of state/entry.h. Each has a list of
 * panes, and a key may have several entries. This writes one with one pane. */
void df_put_partial(df_buffer *buffer, const df_aggregator *aggregator, const df_range *range, const void *group,
                    const void *state);

typedef struct df_partials {
    df_cursor bytes;
    df_key key;
    size_t panes_left; /* Of the entry that is being read. */
} df_partials;

static inline bool df_partials_more(const df_partials *partials) { return df_cursor_more(&partials->bytes); }
df_range df_get_partial(df_context *context, df_partials *partials, const df_aggregator *aggregator, void *group);

static inline void *df_group_state(const df_aggregator *aggregator, const void *group) {
    return (char *)group + aggregator->state_offset;
}

/* Copies that share no memory with the original, since states are changed in place. */
void df_copy_state(const df_aggregator *aggregator, df_arena *arena, void *copy, const void *state);
void df_keep_group(const df_aggregator *aggregator, df_arena *arena, void *group);

/* Starts fetching the groups that up to DF_QUEUED_ROWS rows will need. Each row starts with a df_group_address. */
void df_prefetch_groups(const df_aggregator *aggregator, void *rows, size_t row_size, size_t count);
