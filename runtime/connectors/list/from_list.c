/* `fromList`: rows that are computed at launch. */
#include <string.h>

#include "runtime/connectors/counted_split.h"

static const df_list *rows_of(const df_source_plan *plan) {
    return DF_SETTING(plan->settings, "rows", DF_LIST, df_list);
}

static void *open_list(const df_split_request *request, df_status *status) {
    (void)status;
    df_counted_split *split = df_allocate(sizeof *split);
    *split = df_counted_split_start(request, (uint64_t)rows_of(request->plan)->count);
    return split;
}

static df_claim claim_list(void *split, df_extent *extent, df_status *status) {
    (void)status;
    return df_counted_split_take(split, extent, UINT64_MAX);
}

static bool read_list(const void *counted, df_extent *extent, df_chunk *chunk, df_status *status) {
    (void)status;
    const df_counted_split *split = counted;
    size_t row_size = split->plan->row->size;
    void *rows = df_counted_split_rows(split, extent, chunk);
    const char *items = rows_of(split->plan)->items;
    if (chunk->row_count) memcpy(rows, items + extent->start * row_size, chunk->row_count * row_size);
    return true;
}

static df_verdict verify_list(const df_split_request *request, df_fingerprint fingerprint, df_status *status) {
    (void)status;
    return df_counted_split_verify(request, fingerprint, (uint64_t)rows_of(request->plan)->count);
}

const df_source_connector df_from_list = {
    .verify = verify_list,
    .open = open_list,
    .claim = claim_list,
    .read = read_list,
    .close = df_free,
};
