/* Makes samples of a running job. One thread at a time calls in, which may be any. */
#pragma once

#include "runtime/engine/execution.h"
#include "runtime/monitor/key_tally.h"

typedef struct df_sampler {
    const df_job_plan *job;
    bool is_thorough; /* It also finds what takes some work: the size of state, and Kafka's lag. */
    df_phase phase;
    df_execution *execution; /* While its tasks run. */
    uint32_t thread_count;
    int64_t attached_at;
    df_arena arena;
    df_key_tally *tallies; /* By stage. */
    /* By split and by stage. Files are weighed for the first sample that is not a pass's last, so a short job never is.
     */
    uint64_t *split_bytes, *source_bytes;
} df_sampler;

void df_sampler_open(df_sampler *sampler, const df_job_plan *job, bool is_thorough);
void df_sampler_close(df_sampler *sampler);

void df_sampler_attach(df_sampler *sampler, df_execution *execution, uint32_t thread_count);
/* What is not running is as it was in `previous`. The result lives in the arena. */
df_sample df_sampler_take(df_sampler *sampler, const df_sample *previous, df_arena *arena);
/* The same, when the tasks have stopped. It then lets go of them. */
df_sample df_sampler_detach(df_sampler *sampler, const df_sample *previous, df_arena *arena);
