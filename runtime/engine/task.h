/* One instance of a stage, with its gate and outlets. It turns messages into the calls of the stage contract, and never
 * blocks. It may run on any thread, but on one at a time. */
#pragma once

#include "runtime/engine/capture.h"
#include "runtime/engine/gate.h"
#include "runtime/engine/host.h"
#include "runtime/engine/late_log.h"
#include "runtime/engine/meter.h"
#include "runtime/engine/outlet.h"

typedef struct df_task df_task;

/* What a host supplies: when tasks run, and the clock. Any thread may call these. */
typedef struct df_scheduler {
    int64_t (*now)(struct df_scheduler *scheduler);
    void (*wake)(struct df_scheduler *scheduler, df_task *task);
    void (*wake_when_readable)(struct df_scheduler *scheduler, df_task *task, int descriptor);
    void (*wake_at)(struct df_scheduler *scheduler, df_task *task, int64_t at);
    /* A capture is ready to be stored, or the next checkpoint may begin. It must not call the coordinator itself. */
    void (*on_checkpoint)(struct df_scheduler *scheduler);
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
    uint32_t calls_per_turn;
    const df_stage_calls *calls;
    df_stage *stage;
    df_gate gate;
    df_outlet *outlets;

    bool resuming;
    df_message markers; /* To be sent when the present call is done. */
    int64_t clock_at;
    bool owes_watermark; /* It was restored, and the stage has yet to act on it. */
    df_late_rows *late;  /* All that it has counted. */
    uint64_t committed;  /* The last checkpoint that the stage has been told of. */
    /* An unaligned checkpoint takes three steps: the snapshot, sending what that flushed, and recording what is in
     * flight. */
    enum { DF_NOT_CUTTING, DF_SENDING_BEFORE_CUT, DF_RECORDING } cut_step;
    bool may_be_overdrawn;

    bool is_blocked;        /* Its last turn ended at a full ring. */
    int64_t aligning_since; /* Or DF_END_OF_TIME. */
    df_meter meter;
};

/* What the task shares with others is the caller's to set, as are its index, instance count and channels. */
void df_task_init(df_task *task, df_scheduler *scheduler, df_host shared, const df_stage_plan *plan, uint32_t instance,
                  uint32_t output_count);
/* Its state may be restored between these two. */
bool df_task_open(df_task *task);
bool df_task_start(df_task *task);
/* The stage starts at `passed`, and its first call takes it to `watermark`. */
void df_task_restore_time(df_task *task, int64_t passed, int64_t watermark, int64_t greatest);
void df_task_restore_in_flight(df_task *task, df_cursor record);

df_turn df_task_run(df_task *task);
/* A task does these two itself while it runs. Once it has finished or is stopped, others do. */
bool df_task_snapshot(df_task *task, df_capture *capture);
bool df_task_commit(df_task *task, uint64_t checkpoint);
void df_task_close(df_task *task);

/* As in "the sink `report`". */
const char *df_task_describe(const df_task *task, df_arena *arena);
