#include "runtime/stages/chain.h"

#include <stdlib.h>

#include "runtime/engine/host.h"
#include "runtime/operators/aggregate/combiner.h"
#include "runtime/state/disk.h"

enum { MOST_SLICE_ROWS = 1024, FULL_BYTES = 256 << 10 };

static size_t full_bytes = FULL_BYTES;

/* Tests cut small outputs into many batches with this. It is read before any thread starts. */
__attribute__((constructor)) static void read_batch_bytes(void) {
    const char *setting = getenv("DFLOW_BATCH_BYTES");
    long bytes = setting ? strtol(setting, NULL, 10) : 0;
    if (bytes > 0 && bytes <= FULL_BYTES) full_bytes = (size_t)bytes;
}

void df_chain_each_output(df_stage *stage, void (*visit)(df_stage *, const df_edge_plan *, df_output *)) {
    const df_job_plan *job = stage->host->job;
    df_output *output = stage->outputs;
    for (const df_edge_plan *edge = job->edges; edge < job->edges + job->edge_count; edge++)
        if (&job->stages[edge->from] == stage->plan) visit(stage, edge, output++);
}

static void add_combiner(df_stage *stage, const df_edge_plan *edge, df_output *output) {
    const df_stage_plan *receiver = &stage->host->job->stages[edge->to];
    if (receiver->calls != &df_aggregate_stage) return;
    size_t most_bytes = stage->host->disk ? df_disk_site_share(stage->host->disk).combiner_bytes : SIZE_MAX;
    output->combiner = df_combiner_new(&receiver->aggregate, most_bytes);
}

bool df_chain_open(df_stage *stage) {
    stage->slice_rows = 1;
    df_chain_each_output(stage, add_combiner);
    return true;
}

df_result df_chain_flush(df_stage *stage) {
    for (uint32_t i = 0; i < stage->output_count; i++)
        if (stage->outputs[i].combiner) df_combiner_send_all(&stage->outputs[i]);
    return DF_DONE;
}

void df_chain_close(df_stage *stage) {
    for (uint32_t i = 0; i < stage->output_count; i++)
        if (stage->outputs[i].combiner) df_combiner_free(stage->outputs[i].combiner);
}

static size_t output_bytes(const df_stage *stage) {
    size_t bytes = 0;
    for (const df_output *output = stage->outputs; output < stage->outputs + stage->output_count; output++)
        for (uint32_t i = 0; i < output->lane_count; i++) bytes += output->lanes[i].size;
    return bytes;
}

/* One row may give any number, so slices start small and follow what the last one made. */
static void resize_slice(df_stage *stage) {
    size_t made = df_arena_used_bytes(&stage->context.arena) + output_bytes(stage);
    if (made > 8 * full_bytes)
        stage->slice_rows = stage->slice_rows / 4 + 1;
    else if (made < 2 * full_bytes)
        stage->slice_rows = stage->slice_rows < MOST_SLICE_ROWS / 2 ? 2 * stage->slice_rows : MOST_SLICE_ROWS;
}

bool df_chain_end_slice(df_stage *stage) {
    resize_slice(stage);
    for (uint32_t i = 0; i < stage->output_count; i++)
        if (stage->outputs[i].combiner && !df_combiner_end_slice(stage, &stage->outputs[i])) return false;
    df_arena_reset(&stage->context.arena);
    return true;
}

bool df_chain_is_full(const df_stage *stage) { return output_bytes(stage) >= full_bytes; }

void df_output_advance(df_output *output, int64_t watermark) {
    if (watermark <= output->watermark) return;
    if (output->combiner) df_combiner_send_closed(output, watermark);
    output->watermark = watermark;
}

void df_chain_advance(df_stage *stage, int64_t watermark) {
    for (uint32_t i = 0; i < stage->output_count; i++) df_output_advance(&stage->outputs[i], watermark);
}
