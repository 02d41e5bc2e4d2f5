/* `fromSequence`: the integers from 0. */
#include "runtime/connectors/counted_split.h"

static void *open_sequence(const df_split_request *request, df_status *status) {
    (void)status;
    const int64_t *count = DF_SETTING(request->plan->settings, "count", DF_INT, int64_t);
    return df_counted_split_open(request, (uint64_t)(count ? *count : INT64_MAX));
}

static bool read_sequence(const void *split, df_extent *extent, df_chunk *chunk, df_status *status) {
    (void)status;
    int64_t *numbers = df_counted_split_rows(split, extent, chunk);
    for (uint64_t number = extent->start; number < extent->end; number++) *numbers++ = (int64_t)number;
    return true;
}

const df_source_connector df_from_sequence = {
    .open = open_sequence,
    .claim = df_counted_split_claim,
    .read = read_sequence,
    .close = df_free,
};
