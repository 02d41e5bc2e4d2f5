/* The partial states of an aggregate. On an edge and in a snapshot alike they are the stored entries of state/entry.h:
 * each has a list of panes, and a key may have several entries. */
#pragma once

#include <dflow/aggregate.h>

#include "runtime/state/entry.h"

/* Writes an entry with one pane. */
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
