/* What all stages that run a chain of generated operators have in common: outputs, with their combiners. */
#pragma once

#include <dflow/job.h>

/* A chain is run on a slice of rows at a time, so that its scratch memory and its outputs stay small. */
static inline size_t df_chain_slice(const df_stage *stage, size_t rows_left) {
    return rows_left < stage->slice_rows ? rows_left : stage->slice_rows;
}

bool df_chain_open(df_stage *stage);
df_result df_chain_flush(df_stage *stage);
void df_chain_close(df_stage *stage);

/* After each slice. False after a fault. */
bool df_chain_end_slice(df_stage *stage);
/* Whether the stage should return DF_MORE rather than run another slice. */
bool df_chain_is_full(const df_stage *stage);

/* A watermark never moves back, so a lower one is ignored. */
void df_output_advance(df_output *output, int64_t watermark);
void df_chain_advance(df_stage *stage, int64_t watermark);

/* Calls `visit` with each edge that leaves the stage, and its output. */
void df_chain_each_output(df_stage *stage, void (*visit)(df_stage *stage, const df_edge_plan *edge, df_output *output));
