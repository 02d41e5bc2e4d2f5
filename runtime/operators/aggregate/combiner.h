/* The first step of an aggregate, on the output that leads to it. It holds partial states until the watermark needs
 * them, a barrier comes or it is full. */
#pragma once

#include <dflow/aggregate.h>

/* `most_bytes` can only lower its own limits. */
df_combiner *df_combiner_new(const df_aggregate_plan *plan, size_t most_bytes);
void df_combiner_free(df_combiner *combiner);

/* Both move states from the output's combiner to its lanes: those that a closed window needs, or all of them. */
void df_combiner_send_closed(df_output *output, int64_t watermark);
void df_combiner_send_all(df_output *output);

/* After each slice of rows: adds those that are queued, and sends all states if it is full. False after a fault. */
bool df_combiner_end_slice(df_stage *stage, df_output *output);
