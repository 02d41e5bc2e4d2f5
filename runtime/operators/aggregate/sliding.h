/* Each key's running total over overlapping windows. A key keeps its panes in a queue made of two stacks, so a window's
 * state costs a constant number of merges on average, whatever the overlap and with no need to subtract. */
#pragma once

#include <dflow/aggregate.h>

typedef struct df_sliding {
    const df_aggregator *aggregator;
    df_context *context;
    df_arena *arena; /* What keys and states point to. */
    df_table keys;
    int64_t window; /* The one being emitted, or the last that was. */
    size_t next_key;
} df_sliding;

/* Starts on a later window than the last. Each pane whose first window it is must then be entered. */
void df_sliding_begin(df_sliding *sliding, int64_t window);
/* Takes over the pane's states. False after a fault, as below. */
bool df_sliding_enter(df_sliding *sliding, const df_pane *pane);
/* The window's next groups, valid until the context's arena is reset or the next call. None means that it is over. */
bool df_sliding_next(df_sliding *sliding, df_closed_group *groups, size_t most, size_t *count);

/* Between windows: writes partial states that stand for the key group's queues in every later window. */
void df_sliding_snapshot(const df_sliding *sliding, df_buffer *key_groups);
/* Moves all that its keys and states point to into `arena`. */
void df_sliding_keep(df_sliding *sliding, df_arena *arena);
void df_sliding_free(df_sliding *sliding);
