/* `fromSequence`: the integers from 0. */
#include <dflow/time.h>

#include "runtime/connectors/counted_split.h"

/* Time that was lost to back pressure is not made up for, beyond this. */
#define MOST_CREDIT (50 * DF_MILLISECOND)

typedef struct sequence {
    df_counted_split counted;
    int64_t rate; /* 0 for no limit. */
    /* Row number `first` was due at `start`. */
    uint64_t first;
    int64_t start;
} sequence;

static uint64_t count_of(const df_split_request *request) {
    const int64_t *count = DF_SETTING(request->plan->settings, "count", DF_INT, int64_t);
    return (uint64_t)(count ? *count : INT64_MAX);
}

static df_verdict verify_sequence(const df_split_request *request, df_fingerprint fingerprint, df_status *status) {
    (void)status;
    return df_counted_split_verify(request, fingerprint, count_of(request));
}

static void *open_sequence(const df_split_request *request, df_status *status) {
    (void)status;
    const int64_t *rate = DF_SETTING(request->plan->settings, "rate", DF_INT, int64_t);
    sequence *self = df_allocate(sizeof *self);
    *self = (sequence){df_counted_split_start(request, count_of(request)), rate ? *rate : 0, request->offset,
                       DF_END_OF_TIME};
    return self;
}

static int64_t next_due(const sequence *self) {
    return self->start +
           (int64_t)(((__int128)(self->counted.next - self->first) * DF_SECOND + self->rate - 1) / self->rate);
}

static df_claim claim_sequence(void *split, df_extent *extent, df_status *status) {
    (void)status;
    sequence *self = split;
    if (!self->rate || self->counted.next == self->counted.count)
        return df_counted_split_take(&self->counted, extent, UINT64_MAX);
    if (self->start == DF_END_OF_TIME || extent->now - next_due(self) > MOST_CREDIT) {
        self->start = self->start == DF_END_OF_TIME ? extent->now : extent->now - MOST_CREDIT;
        self->first = self->counted.next;
    }
    /* Rows are given a millisecond's worth at a time. */
    int64_t now = extent->now - (extent->now - self->start) % DF_MILLISECOND;
    if (now < next_due(self)) {
        extent->wait.until = df_greatest(next_due(self), now + DF_MILLISECOND);
        return DF_CLAIM_MUST_WAIT;
    }
    uint64_t due_count = (uint64_t)((__int128)(now - next_due(self)) * self->rate / DF_SECOND) + 1;
    return df_counted_split_take(&self->counted, extent, due_count);
}

static bool read_sequence(const void *split, df_extent *extent, df_chunk *chunk, df_status *status) {
    (void)status;
    int64_t *numbers = df_counted_split_rows(split, extent, chunk);
    for (uint64_t number = extent->start; number < extent->end; number++) *numbers++ = (int64_t)number;
    return true;
}

const df_source_connector df_from_sequence = {
    .verify = verify_sequence,
    .open = open_sequence,
    .claim = claim_sequence,
    .read = read_sequence,
    .close = df_free,
};
