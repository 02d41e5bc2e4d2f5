/* The scheduler of tasks that a thread of Flink's runs by calling in. It only notes that there is more to do. */
#pragma once

#include "runtime/hosts/threads/watcher.h"

typedef struct df_local_scheduler {
    df_scheduler scheduler;
    df_watcher watcher;
    bool is_open;
    atomic_bool is_woken, is_waiting;
} df_local_scheduler;

bool df_local_scheduler_open(df_local_scheduler *self, df_status *status);
/* Takes a zeroed one too. */
void df_local_scheduler_close(df_local_scheduler *self);

/* Whether a task has been woken since this was last asked. */
bool df_local_scheduler_take_waking(df_local_scheduler *self);
/* Until one is, for at most so many microseconds. */
void df_local_scheduler_wait(df_local_scheduler *self, int64_t most);
