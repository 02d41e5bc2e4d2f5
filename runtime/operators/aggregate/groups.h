/* The second step of an aggregate: the state of the keys that one instance owns. It merges partial states, and gives
 * them back as windows close, earliest window first. Calls that return false leave a fault in the context. */
#pragma once

#include "runtime/operators/aggregate/sliding.h"

enum { DF_CLOSED_GROUPS_AT_ONCE = 256 };

typedef struct df_groups {
    const df_aggregate_plan *plan;
    df_context *context;
    df_arena arena; /* What keys and states point to. */
    size_t compact_at_bytes;
    void *incoming; /* Room for DF_QUEUED_ROWS groups. */
    df_panes panes;

    /* A closing window is emitted from its pane, or through `sliding` if windows overlap. */
    df_pane *closing;
    size_t next_group;
    df_sliding sliding;
    df_closed_group closed[DF_CLOSED_GROUPS_AT_ONCE];
} df_groups;

void df_groups_open(df_groups *groups, const df_aggregate_plan *plan, df_context *context);
void df_groups_close(df_groups *groups);

/* Takes partial states, from a combiner or a snapshot. It resets the context's arena. */
bool df_groups_merge(df_groups *groups, df_cursor bytes);

/* The next groups of the windows that `watermark` closes, valid until the context's arena is reset or the next call.
 * Once it has given some, it must be called until it gives none before anything else is. */
bool df_groups_next_closed(df_groups *groups, int64_t watermark, size_t most, df_closed_groups *closed);

void df_groups_snapshot(const df_groups *groups, df_buffer *key_groups);
/* An estimate, which takes a key of overlapping windows to have one pane. */
size_t df_groups_bytes(const df_groups *groups);
