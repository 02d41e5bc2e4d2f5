/* One run of a job: its splits, its lookup tables, and the tasks and channels of the present pass. A host opens each
 * pass in turn, runs its tasks until all have finished, and closes it. Only one thread calls these. */
#pragma once

#include <dflow/lookup.h>

#include "runtime/engine/coordinator.h"
#include "runtime/engine/sources/pacer.h"

enum { DF_DEFAULT_CHUNK_BYTES = 192 << 10, DF_MOST_INSTANCES = 1024 };

typedef struct df_execution_options {
    uint32_t parallelism; /* Of the stages that set none. */
    size_t chunk_bytes;
    df_state_store *store; /* For the last pass; may be NULL. */
    bool is_fed;           /* The host decides when each source has rows, so none waits for another. */
} df_execution_options;

typedef struct df_execution {
    const df_job_plan *job;
    df_execution_options options;
    df_arena arena;
    df_splits splits;
    df_lookup *lookups;
    df_late_log late_log;
    uint32_t pass_count;

    /* The present pass. Tasks are in the order of their stages, then of instance. */
    df_task *tasks;
    size_t task_count;
    df_buffer channel_blocks;
    df_pacer pacer;
    df_coordinator coordinator;
} df_execution;

/* Whatever `open` and `open_pass` return, they are matched by `close` and `close_pass`. */
bool df_execution_open(df_execution *execution, const df_job_plan *job, df_execution_options options,
                       df_status *status);
bool df_execution_open_pass(df_execution *execution, uint32_t pass, df_scheduler *scheduler, df_status *status);
/* After the last pass has finished: publishes what the sinks have written. */
bool df_execution_commit(df_execution *execution, df_status *status);
void df_execution_close_pass(df_execution *execution);
/* Appends lines that start "warning: ", for what has happened since the last call. Tasks may be running. */
void df_execution_warnings(df_execution *execution, df_buffer *text);
void df_execution_close(df_execution *execution);
