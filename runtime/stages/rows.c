/* A stage that runs its chain on rows from other stages: after a union, a partitioner or a change of parallelism. */
#include "runtime/engine/host.h"
#include "runtime/stages/chain.h"

typedef struct rows_stage {
    df_stage stage;
    df_cursor batch;
    int64_t *watermarks; /* Of each input. */
    uint32_t input_count;
} rows_stage;

static bool open_rows(df_stage *stage) {
    rows_stage *self = (rows_stage *)stage;
    const df_job_plan *job = stage->host->job;
    for (uint32_t i = 0; i < job->edge_count; i++) self->input_count += &job->stages[job->edges[i].to] == stage->plan;
    self->watermarks = df_allocate(self->input_count * sizeof(int64_t));
    for (uint32_t i = 0; i < self->input_count; i++) self->watermarks[i] = DF_START_OF_TIME;
    return df_chain_open(stage);
}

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

static df_result on_watermark(df_stage *stage, uint32_t input, int64_t watermark) {
    rows_stage *self = (rows_stage *)stage;
    self->watermarks[input] = watermark;
    for (uint32_t i = 0; i < self->input_count; i++)
        if (self->watermarks[i] < watermark) watermark = self->watermarks[i];
    df_chain_advance(stage, watermark);
    return DF_DONE;
}

static void close_rows(df_stage *stage) {
    df_free(((rows_stage *)stage)->watermarks);
    df_chain_close(stage);
}

const df_stage_calls df_rows_stage = {
    .size = sizeof(rows_stage),
    .open = open_rows,
    .process = process,
    .on_watermark = on_watermark,
    .resume = resume,
    .flush = df_chain_flush,
    .close = close_rows,
};
