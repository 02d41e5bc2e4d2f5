/* A split whose rows are made from their numbers, as those of a list or a sequence are. Offsets count rows. */
#pragma once

#include "runtime/connectors/connector.h"

typedef struct df_counted_split {
    const df_source_plan *plan;
    uint64_t next, count, rows_per_chunk;
} df_counted_split;

df_counted_split df_counted_split_start(const df_split_request *request, uint64_t count);
/* Claims a chunk's worth of rows, but no more than `most`. */
df_claim df_counted_split_take(df_counted_split *split, df_extent *extent, uint64_t most);
/* Sets up the chunk, and returns room for the extent's rows. Row n counts as line n + 1. */
void *df_counted_split_rows(const df_counted_split *split, const df_extent *extent, df_chunk *chunk);

/* For a split that now has so many rows. */
df_verdict df_counted_split_verify(const df_split_request *request, df_fingerprint fingerprint, uint64_t count);
