/* What one process has of a job: its plan, its splits and its lookup tables. A program's params are static, so the
 * client and all instances in the process share one. Only one thread at a time joins, loads or leaves. */
#pragma once

#include <semaphore.h>

#include "runtime/hosts/flink/guard.h"
#include "runtime/hosts/flink/tables.h"
#include "runtime/launch/flags.h"

typedef struct df_flink_job {
    df_launch launch;
    const df_program *program;
    df_job_flags flags;
    df_buffer ticket;
    size_t member_count;

    /* The plan lives in the frame of the program's `launch`, so that waits on a thread of its own. */
    const df_job_plan *plan;
    pthread_t thread;
    bool has_thread;
    sem_t launched, released;

    df_recovery_options recovery;
    df_execution execution;
    df_flink_tables tables;
} df_flink_job;

/* Each of these two sets `*job` before it can fail, and is then matched by `leave`. */

/* `words` is a command and its arguments, each ending in a zero byte. The job has no plan after `--help`. Its ticket
 * has all that another process needs to launch it alike: the arguments, the params that came from the environment, the
 * working directory and the splits. */
bool df_flink_job_prepare(df_flink_job **job, const df_program *program, df_str words, df_status *status);
bool df_flink_job_join(df_flink_job **job, const df_program *program, df_str ticket, df_status *status);
void df_flink_job_leave(df_flink_job *job);

/* Flink runs the stages of the last pass. */
static inline bool df_flink_runs_stage(const df_flink_job *job, const df_stage_plan *stage) {
    return stage->pass + 1 == job->execution.pass_count;
}
