/* Checkpoints: when to take one, and who has yet to. It has the sources inject a barrier, and waits until each task has
 * taken its snapshot or finished. The capture then waits for the host to store it, while the next may already begin.
 * When it is stored, the tasks are told to commit. It does no I/O, and any thread may call in. */
#pragma once

#include <pthread.h>

#include "runtime/engine/checkpoint_log.h"
#include "runtime/engine/task.h"

typedef enum df_barrier_mode { DF_ALIGNED, DF_UNALIGNED, DF_AT_LEAST_ONCE } df_barrier_mode;

/* Times are in microseconds. */
typedef struct df_checkpoint_policy {
    df_barrier_mode mode;
    int64_t every;     /* From the start of one to that of the next. 0 for only when asked. */
    int64_t min_pause; /* From when one is stored. Only with none do checkpoints overlap. */
    int64_t timeout;   /* For its barrier. 0 for none. */
    bool only_commits; /* Nothing is kept, so only sinks take snapshots. */
} df_checkpoint_policy;

typedef struct df_coordinator {
    df_checkpoint_policy policy;
    df_scheduler *scheduler;
    df_log *log;
    struct df_pacer *pacer;
    df_task *tasks;
    size_t task_count;

    pthread_mutex_t lock;
    struct df_task_progress *progress;
    size_t awaited_count;
    df_capture *taking, *taken, *spare; /* `taken` waits for the host. */
    size_t unstored_count;              /* Of those that are whole. */
    uint64_t next_number;
    int64_t next_due;
    df_checkpoint_log history;
    bool is_stopping, has_begun_stop, has_stopped;
    _Atomic uint64_t unaligned, stored; /* The numbers of the last unaligned one begun, and of the last one stored. */
} df_coordinator;

void df_coordinator_open(df_coordinator *coordinator, df_checkpoint_policy policy, df_scheduler *scheduler,
                         df_task *tasks, size_t task_count);
void df_coordinator_close(df_coordinator *coordinator);

/* For the host. */

/* Begins or abandons a checkpoint if it is time to, and returns when to call again. The scheduler's `on_checkpoint`
 * also asks for a call. */
int64_t df_coordinator_tick(df_coordinator *coordinator, int64_t now);
/* Has one more checkpoint taken, aligned, after which the sources read nothing. */
void df_coordinator_stop(df_coordinator *coordinator);
/* Whether that one has been stored, or abandoned. */
bool df_coordinator_has_stopped(df_coordinator *coordinator);
/* When every task has finished and every capture is stored. */
void df_coordinator_begin_last(df_coordinator *coordinator, int64_t now);

df_checkpoint_log df_coordinator_history(df_coordinator *coordinator);

/* For a host that numbers and times checkpoints itself. The one before must have been taken back. */
void df_coordinator_begin(df_coordinator *coordinator, uint64_t number, int64_t now);

/* The next to store, or NULL. */
df_capture *df_coordinator_next_capture(df_coordinator *coordinator);
/* Takes it back. Tasks that have finished commit in this call, and the rest in their own time if they are `told`. */
bool df_coordinator_on_stored(df_coordinator *coordinator, df_capture *capture, bool told, df_status *status);

/* For tasks. */

/* The one whose barrier is on its way. Only a task that it still awaits may ask. */
static inline df_capture *df_coordinator_taking(const df_coordinator *coordinator) { return coordinator->taking; }
void df_coordinator_on_snapshot(df_coordinator *coordinator, const df_task *task);
void df_coordinator_on_finish(df_coordinator *coordinator, const df_task *task);
