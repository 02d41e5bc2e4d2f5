/* The host of a native job: one process, a thread for each core that it can use. */
#pragma once

#include "runtime/engine/execution.h"

typedef struct df_threads_options {
    df_execution_options execution;
    uint32_t most_threads;
    int64_t checkpoint_every; /* Microseconds. Needs a store. */
    /* Takes lines that start "warning: ". A job that has an end gives them then. May be NULL. */
    void (*warn)(const df_buffer *text);
} df_threads_options;

/* Runs the job to its end. */
bool df_run_on_threads(const df_job_plan *job, df_threads_options options, df_status *status);
