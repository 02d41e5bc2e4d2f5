/* The first step of an aggregate, on the output that leads to it. It holds partial states until the watermark needs
 * them, a barrier comes or it is full. */
#pragma once

#include <dflow/aggregate.h>

df_combiner *df_combiner_new(const df_aggregate_plan *plan);
void df_combiner_free(df_combiner *combiner);

/* Each of these moves states from the output's combiner to its lanes: those that a closed window needs, all of them,
 * or all of them if it is full. The last is called between slices of rows. */
void df_combiner_send_closed(df_output *output, int64_t watermark);
void df_combiner_send_all(df_output *output);
void df_combiner_send_if_full(df_output *output);
