#include "runtime/connectors/counted_split.h"

df_counted_split *df_counted_split_open(const df_split_request *request, uint64_t count) {
    enum { BYTES_PER_ROW_BESIDES = 24 };
    df_counted_split *split = df_allocate(sizeof *split);
    size_t rows_per_chunk = request->chunk_bytes / (request->plan->row->size + BYTES_PER_ROW_BESIDES) + 1;
    *split = (df_counted_split){request->plan, request->offset, count, rows_per_chunk};
    return split;
}

df_claim df_counted_split_claim(void *counted, df_extent *extent, df_status *status) {
    (void)status;
    df_counted_split *split = counted;
    extent->start = split->next;
    extent->last = split->count - split->next <= split->rows_per_chunk;
    extent->end = split->next = extent->last ? split->count : split->next + split->rows_per_chunk;
    return DF_CLAIMED;
}

void *df_counted_split_rows(const df_counted_split *split, const df_extent *extent, df_chunk *chunk) {
    uint32_t count = (uint32_t)(extent->end - extent->start);
    uint32_t *lines = df_buffer_extend(&chunk->lines, count * sizeof *lines);
    for (uint32_t i = 0; i < count; i++) lines[i] = i;
    chunk->row_count = chunk->consumed_lines = count;
    return df_buffer_extend(&chunk->rows, count * split->plan->row->size);
}
