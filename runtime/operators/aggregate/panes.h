/* The open panes of an aggregate: found by their range of windows, and taken out in order of their first window, so
 * that closing a window never scans the open ones. */
#pragma once

#include <dflow/aggregate.h>

size_t df_panes_count(const df_panes *panes);
/* In no particular order, but index 0 has the earliest first window. */
df_pane *df_panes_get(const df_panes *panes, size_t index);

/* Takes out the pane at index 0. The caller gives it back with `df_panes_recycle`. */
df_pane *df_panes_take_earliest(df_panes *panes);
void df_panes_recycle(df_panes *panes, df_pane *pane);
void df_panes_free(df_panes *panes);

/* Whether the watermark closes that window of the aggregate. */
bool df_window_is_closed(const df_aggregate_plan *plan, int64_t window, int64_t watermark);

/* Starts fetching the groups that up to DF_QUEUED_ROWS rows will need. Each row starts with a df_group_address. */
void df_prefetch_groups(const df_aggregator *aggregator, void *rows, size_t row_size, size_t count);
