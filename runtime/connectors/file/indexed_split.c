#include "runtime/connectors/file/indexed_split.h"

enum { LEAST_LOCAL_READ_BYTES = 32 << 10, LEAST_REMOTE_READ_BYTES = 4 << 20 };

typedef struct indexed_split {
    df_stored_input stored;
    const df_indexed_reading *calls;
    void *reader;
    df_input_summary summary;
    uint64_t version, next_row;
} indexed_split;

static bool read_stored(const void *source, df_buffer *bytes, uint64_t offset, size_t size, df_status *status) {
    const df_stored_input *stored = source;
    return stored->remote ? df_remote_input_read_apart(stored->remote, bytes, offset, size, status)
                          : df_stored_read_at(stored, bytes, offset, size, status);
}

void df_indexed_split_close(void *opened) {
    indexed_split *split = opened;
    if (split->reader) split->calls->close(split->reader);
    df_stored_close(&split->stored);
    df_free(split);
}

void *df_indexed_split_open(const df_split_request *request, df_stored_input stored, df_status *status) {
    const df_format_plan *format = &request->plan->format;
    indexed_split *split = df_allocate(sizeof *split);
    *split = (indexed_split){stored, format->format->indexed, .version = df_stored_version(&stored),
                             .next_row = request->offset};
    df_random_input input = {stored.name, stored.size, stored.remote ? LEAST_REMOTE_READ_BYTES : LEAST_LOCAL_READ_BYTES,
                             read_stored, &split->stored};
    if (stored.is_regular)
        split->reader =
            split->calls->open(format->codec, input, request->offset, request->chunk_bytes, &split->summary, status);
    else
        df_fail(status, DF_BAD_USAGE, "%s must be a whole file and not a pipe, since `%s` is read from its end",
                stored.name, format->format->extension);
    if (split->reader) return split;
    df_indexed_split_close(split);
    return NULL;
}

df_verdict df_indexed_split_verify(const df_split_request *request, df_stored_input stored, df_fingerprint fingerprint,
                                   df_status *status) {
    indexed_split *split = df_indexed_split_open(request, stored, status);
    if (!split) return DF_VERDICT_FAILED;
    bool is_same = split->summary.checksum == fingerprint.checksum;
    df_indexed_split_close(split);
    return is_same ? DF_IS_SAME : DF_HAS_CHANGED;
}

df_claim df_indexed_split_claim(void *opened, df_extent *extent, df_status *status) {
    indexed_split *split = opened;
    if (split->next_row > split->summary.row_count) {
        df_fail(status, DF_BAD_DATA, "%s is shorter than when it was last read", split->stored.name);
        return DF_CLAIM_FAILED;
    }
    extent->start = split->next_row;
    if (split->next_row < split->summary.row_count)
        split->next_row = split->calls->claim(split->reader, split->next_row);
    extent->end = split->next_row;
    extent->last = extent->end == split->summary.row_count;
    extent->share_read = extent->last ? 1 : (double)extent->end / (double)split->summary.row_count;
    extent->layout = NULL;
    extent->preamble_checksum = split->summary.checksum;
    extent->version = split->version;
    return DF_CLAIMED;
}

bool df_indexed_split_read(const void *opened, df_extent *extent, df_chunk *chunk, df_status *status) {
    const indexed_split *split = opened;
    return extent->start == extent->end ||
           split->calls->read(split->reader, extent->start, extent->end - extent->start, chunk, status);
}
