/* A stage that runs its chain on rows from other stages: after a union, a partitioner or a change of parallelism. */
#include "runtime/stages/chain.h"

typedef struct rows_stage {
    df_stage stage;
    df_cursor batch;
} rows_stage;

static df_result resume(df_stage *stage) {
    df_cursor *batch = &((rows_stage *)stage)->batch;
    while (df_cursor_more(batch)) {
        if (df_chain_is_full(stage)) return DF_MORE;
        if (!stage->plan->rows.run(stage, batch, stage->slice_rows) || !df_chain_end_slice(stage)) return DF_FAILED;
    }
    return DF_DONE;
}

static df_result process(df_stage *stage, uint32_t input, df_cursor batch) {
    (void)input;
    ((rows_stage *)stage)->batch = batch;
    return resume(stage);
}

static df_result on_watermark(df_stage *stage) {
    df_chain_advance(stage, stage->watermark);
    return DF_DONE;
}

const df_stage_calls df_rows_stage = {
    .size = sizeof(rows_stage),
    .open = df_chain_open,
    .process = process,
    .on_watermark = on_watermark,
    .resume = resume,
    .flush = df_chain_flush,
    .close = df_chain_close,
};
