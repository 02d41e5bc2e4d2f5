/* The host of a native job: one process, a thread for each core that it can use. */
#pragma once

#include "runtime/engine/execution.h"

/* Between its two calls, which come once for each pass, it may look at the tasks from a thread of its own. */
typedef struct df_observer {
    void (*on_tasks_started)(struct df_observer *observer, df_execution *execution, size_t thread_count);
    void (*on_tasks_stopped)(struct df_observer *observer);
} df_observer;

typedef struct df_threads_options {
    df_execution_options execution;
    uint32_t most_threads;
    df_observer *observer; /* May be NULL. */
} df_threads_options;

/* Runs the job to its end. */
bool df_run_on_threads(const df_job_plan *job, df_threads_options options, df_status *status);
