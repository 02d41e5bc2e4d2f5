/* The host of a native job: one process, a thread for each core that it can use. */
#pragma once

#include "runtime/engine/execution.h"

typedef struct df_threads_options {
    df_execution_options execution;
    uint32_t most_threads;
} df_threads_options;

/* Runs the job to its end. */
bool df_run_on_threads(const df_job_plan *job, df_threads_options options, df_status *status);
