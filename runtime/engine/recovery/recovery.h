/* A job's dealings with its checkpoints: choosing one to start from, restoring it, and storing new ones. */
#pragma once

#include "runtime/checkpoint/reader.h"
#include "runtime/engine/coordinator.h"

typedef struct df_recovery_options {
    const char *place; /* Where checkpoints are kept, or NULL. */
    const char *from;  /* One to start from in place of the newest there, or NULL. */
    df_checkpoint_policy policy;
    bool is_at_least_once;
    int64_t kept_count;
    df_list dropped; /* Of df_str, each with a zero byte after it: the ids of state that is not to be restored. */
    df_list params;  /* Of df_stored_param. */

    bool is_on_disk;
    size_t memory_budget;
    const char *state_folder; /* May be NULL. */

    df_storage *(*open_storage)(const char *place, df_status *status); /* NULL for the real ones. */
} df_recovery_options;

typedef struct df_recovery {
    df_recovery_options options;
    const df_job_plan *job;
    df_log *log;
    int64_t shape;
    df_storage *storage;
    int64_t next_number, origin;
    bool has_nothing_to_do; /* The job has already finished, and committed all. */

    /* What it starts from, if `has_start`. */
    bool has_start;
    bool is_start_chosen;      /* By `--from`. */
    bool has_other_branch;     /* Some checkpoint that it does not go on from may yet be restored. */
    df_storage *other_storage; /* If that is elsewhere. */
    df_catalog catalog;
    df_checkpoint start;

    const df_manifest *previous; /* The last in `storage` that this run has read or written. */
    df_arena previous_arena;
    df_late_rows *late_before; /* By slot: of earlier runs. */
} df_recovery;

/* Takes the lock, and checks that the state fits the job. Whatever it returns, it is matched by `close`. */
bool df_recovery_open(df_recovery *recovery, df_recovery_options options, const df_job_plan *job, uint32_t parallelism,
                      df_log *log, df_status *status);
void df_recovery_close(df_recovery *recovery);

/* Moves a failure to `status`, with what to do if the checkpoint was damaged. Returns false. */
bool df_recovery_explain(const df_recovery *recovery, df_status *cause, df_status *status);
/* NULL if the stage starts from nothing. */
const df_stored_operator *df_recovery_state_for(df_recovery *recovery, const df_stage_plan *stage);
/* Into the tasks of the last pass, which are open. */
bool df_recovery_restore(df_recovery *recovery, df_task *tasks, size_t task_count, df_status *status);

/* Does the snapshots' slow work, and stores the checkpoint if any are kept. One thread at a time. */
bool df_recovery_store(df_recovery *recovery, df_capture *capture, const df_task *tasks, df_status *status);
bool df_recovery_prune(df_recovery *recovery, df_status *status);
/* After the last commit. */
bool df_recovery_mark_committed(df_recovery *recovery, df_status *status);

/* From a list of df_stored_late_rows. A slot that has none there is left alone. */
void df_restore_late_counts(const df_job_plan *job, df_list stored, df_late_rows *by_slot);

/* That of a stage with no state but its watermark has the kind "watermark". */
df_schema df_stage_schema(const df_stage_plan *stage, df_arena *arena);
