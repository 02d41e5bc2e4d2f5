/* Worker threads that run the tasks of one pass. A task belongs to one worker, so its state stays in one core's cache,
 * but a worker with nothing of its own to do takes any other. With nothing at all to do, it sleeps. */
#pragma once

#include <pthread.h>

#include "runtime/engine/task.h"

typedef struct df_pool {
    df_task *tasks;
    size_t task_count;
    struct df_task_flags *flags;
    struct df_worker *workers;
    size_t worker_count, started_count;

    atomic_size_t unfinished_tasks, running_workers, sleeping_workers;
    atomic_uint_fast64_t wakings; /* Counts the times that a task became ready. */
    atomic_bool stopping;
    df_task *_Atomic failed; /* The first to fail. */
    pthread_mutex_t lock;
    pthread_cond_t woken;
    int exit_event; /* An eventfd, written when the last worker leaves. */
} df_pool;

/* Every task starts out ready. Workers leave when all tasks have finished, one has failed, or they are stopped. */
bool df_pool_start(df_pool *pool, df_task *tasks, size_t task_count, size_t worker_count, int exit_event,
                   df_status *status);
/* Any thread may call these two. */
void df_pool_wake(df_pool *pool, const df_task *task);
void df_pool_stop(df_pool *pool);
/* Whether all workers sleep, and no task is ready. */
bool df_pool_is_quiet(df_pool *pool);
/* Waits for the workers, also after a failed start. Tasks may still be woken, to no effect, until it is freed. */
void df_pool_join(df_pool *pool);
void df_pool_free(df_pool *pool);
