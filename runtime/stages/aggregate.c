/* A stage that merges partial aggregates, and runs its chain on the groups of each window as it closes. */
#include "runtime/operators/aggregate/groups.h"
#include "runtime/operators/faults.h"
#include "runtime/operators/keyed/schema.h"
#include "runtime/stages/chain.h"

extern const df_stage_calls df_stored_aggregate_stage;

typedef struct aggregate_stage {
    df_stage stage;
    df_groups groups;
} aggregate_stage;

static df_groups *groups_of(df_stage *stage) { return &((aggregate_stage *)stage)->groups; }

static bool open_aggregate(df_stage *stage) {
    df_groups_open(groups_of(stage), &stage->plan->aggregate, &stage->context);
    return df_chain_open(stage);
}

static df_result fail_in_merge(df_stage *stage) {
    df_stage_fail_in_merge(stage);
    return DF_FAILED;
}

static df_result process(df_stage *stage, uint32_t input, df_cursor batch) {
    (void)input;
    return df_groups_merge(groups_of(stage), batch) ? DF_DONE : fail_in_merge(stage);
}

static bool restore(df_stage *stage, df_cursor state) { return process(stage, 0, state) == DF_DONE; }

/* The outputs' watermark moves only once all the windows that it closes have been emitted. */
static df_result resume(df_stage *stage) {
    int64_t watermark = stage->watermark;
    do {
        df_closed_groups closed;
        if (!df_groups_next_closed(groups_of(stage), watermark, stage->slice_rows, &closed))
            return fail_in_merge(stage);
        if (!closed.count) {
            df_chain_advance(stage, watermark);
            return DF_DONE;
        }
        if (!stage->plan->aggregate.run(stage, &closed) || !df_chain_end_slice(stage)) return DF_FAILED;
    } while (!df_chain_is_full(stage));
    return DF_MORE;
}

static bool snapshot(df_stage *stage, df_snapshot *snapshot) {
    df_groups_snapshot(groups_of(stage), snapshot->key_groups);
    return true;
}

static size_t state_bytes(const df_stage *stage) { return df_groups_bytes(&((const aggregate_stage *)stage)->groups); }

static void close_aggregate(df_stage *stage) {
    df_groups_close(groups_of(stage));
    df_chain_close(stage);
}

const df_stage_calls df_aggregate_stage = {
    .size = sizeof(aggregate_stage),
    .on_disk = &df_stored_aggregate_stage,
    .describe = df_describe_aggregate,
    .open = open_aggregate,
    .restore = restore,
    .process = process,
    .on_watermark = resume,
    .resume = resume,
    .flush = df_chain_flush,
    .snapshot = snapshot,
    .state_bytes = state_bytes,
    .close = close_aggregate,
};
