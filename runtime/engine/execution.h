/* One run of a job: its splits, its lookup tables, and the tasks and channels of the present pass. A host opens each
 * pass in turn, runs its tasks until all have finished, and closes it. Only one thread calls these. */
#pragma once

#include <dflow/lookup.h>

#include "runtime/engine/recovery/recovery.h"
#include "runtime/engine/sources/pacer.h"

enum { DF_DEFAULT_CHUNK_BYTES = 192 << 10 };

typedef struct df_execution_options {
    uint32_t parallelism; /* Of the stages that set none. */
    size_t chunk_bytes;
    df_recovery_options recovery; /* Only the last pass takes checkpoints. */
    size_t ring_limit;            /* 0 for the usual. */
    uint64_t run_id;              /* Unlike that of any other run. */
    df_log *log;                  /* May be NULL. */
    bool is_fed;                  /* The host decides when each source has rows, so none waits for another. */
    df_cursor *saved_splits;      /* NULL to list them now. */
} df_execution_options;

typedef struct df_execution {
    const df_job_plan *job;
    df_execution_options options;
    df_arena arena;
    df_splits splits;
    df_lookup *lookups;
    df_late_log late_log;
    df_recovery recovery;
    uint32_t pass_count; /* 0 if the job has already finished. */

    /* The present pass. Tasks are in the order of their stages, then of instance. */
    df_task *tasks;
    size_t task_count;
    df_buffer channel_blocks;
    df_pacer pacer;
    struct df_disk_site *disk;
    bool takes_checkpoints; /* Or only barriers, for its sinks to commit at. */
    df_coordinator coordinator;
} df_execution;

/* The default, unless a test cuts small inputs into many chunks with DFLOW_CHUNK_BYTES. */
size_t df_chunk_bytes(void);

/* Whatever `open` and `open_pass` return, they are matched by `close` and `close_pass`. */
bool df_execution_open(df_execution *execution, const df_job_plan *job, df_execution_options options,
                       df_status *status);
bool df_execution_open_pass(df_execution *execution, uint32_t pass, df_scheduler *scheduler, df_status *status);
/* Makes ready the table that a pass has filled. Opening the next pass does this. */
void df_execution_settle_lookup(df_execution *execution, uint32_t slot);
/* Stores the next capture, if there is one, and has the tasks commit. One thread at a time, which may be another. */
bool df_execution_store(df_execution *execution, df_status *status);
/* The same, for a host that would lose the notice of it. */
bool df_execution_store_silently(df_execution *execution, df_status *status);
/* When no task is running. The first follows a stop, and the second the end of the last pass. */
bool df_execution_commit_stored(df_execution *execution, df_status *status);
bool df_execution_finish(df_execution *execution, df_status *status);
void df_execution_close_pass(df_execution *execution);
/* Warns of the late rows that have come since the last call. False if there were none. Tasks may be running. */
bool df_execution_warn(df_execution *execution, df_log *log);
void df_execution_close(df_execution *execution);
