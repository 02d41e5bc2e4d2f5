/* One instance of a stage, with its gate and outlets. It turns messages into the calls of the stage contract, and never
 * blocks. It may run on any thread, but on one at a time. */
#pragma once

#include "runtime/engine/gate.h"
#include "runtime/engine/host.h"
#include "runtime/engine/late_log.h"
#include "runtime/engine/outlet.h"

typedef struct df_task df_task;

/* What a host supplies: when tasks run, and the clock. Any thread may call these. */
typedef struct df_scheduler {
    int64_t (*now)(struct df_scheduler *scheduler);
    void (*wake)(struct df_scheduler *scheduler, df_task *task);
    void (*wake_when_readable)(struct df_scheduler *scheduler, df_task *task, int descriptor);
    void (*wake_at)(struct df_scheduler *scheduler, df_task *task, int64_t at);
} df_scheduler;

typedef enum df_turn {
    DF_TURN_AGAIN, /* It has more to do, after others have had a turn. */
    DF_TURN_IDLE,  /* Until it is woken. */
    DF_TURN_FINISHED,
    DF_TURN_FAILED, /* The stage's status says why. */
} df_turn;

struct df_task {
    df_host host;
    df_scheduler *scheduler;
    struct df_coordinator *coordinator;
    df_late_log *late_log;
    uint32_t index; /* Among the tasks of its pass. */
    uint32_t instance_count;
    df_stage *stage;
    df_gate gate;
    df_outlet *outlets;

    bool resuming;
    df_message markers; /* To be sent when the present call is done. */
    int64_t clock_at;
    uint64_t committed; /* The last checkpoint that the stage has been told of. */
};

/* What the task shares with others is the caller's to set, as are its index, instance count and channels. */
void df_task_init(df_task *task, df_scheduler *scheduler, const df_job_plan *job, const df_stage_plan *plan,
                  uint32_t instance, uint32_t output_count);
/* Opens the stage and restores its state. */
bool df_task_open(df_task *task);
df_turn df_task_run(df_task *task);
/* A task does this itself at a barrier. Once it has finished, the coordinator does it. */
void df_task_snapshot(df_task *task, uint64_t checkpoint);
/* When every task of the job has finished. */
bool df_task_commit_last(df_task *task);
void df_task_close(df_task *task);
