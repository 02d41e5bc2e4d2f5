#include "runtime/connectors/counted_split.h"

df_counted_split df_counted_split_start(const df_split_request *request, uint64_t count) {
    enum { BYTES_PER_ROW_BESIDES = 24 };
    size_t rows_per_chunk = request->chunk_bytes / (request->plan->row->size + BYTES_PER_ROW_BESIDES) + 1;
    return (df_counted_split){request->plan, request->offset, count, rows_per_chunk};
}

df_claim df_counted_split_take(df_counted_split *split, df_extent *extent, uint64_t most) {
    if (most > split->rows_per_chunk) most = split->rows_per_chunk;
    extent->layout = NULL;
    extent->start = split->next;
    extent->last = split->count - split->next <= most;
    extent->end = split->next = extent->last ? split->count : split->next + most;
    extent->share_read = extent->last ? 1 : (double)extent->end / (double)split->count;
    return DF_CLAIMED;
}

void *df_counted_split_rows(const df_counted_split *split, const df_extent *extent, df_chunk *chunk) {
    uint32_t count = (uint32_t)(extent->end - extent->start);
    uint32_t *lines = df_buffer_extend(&chunk->lines, count * sizeof *lines);
    for (uint32_t i = 0; i < count; i++) lines[i] = i;
    chunk->row_count = chunk->consumed_lines = count;
    return df_buffer_extend(&chunk->rows, count * split->plan->row->size);
}

df_verdict df_counted_split_verify(const df_split_request *request, df_fingerprint fingerprint, uint64_t count) {
    if (count < request->offset) return DF_HAS_CHANGED;
    return fingerprint.has_ended && count > request->offset ? DF_HAS_GROWN : DF_IS_SAME;
}
