/* The waiting that workers must not do: for input that is not there yet, for the clock, and for Ctrl-C and SIGTERM. Any
 * thread may add a wish; the thread that opened the watcher waits. */
#pragma once

#include <pthread.h>
#include <signal.h>

#include "runtime/base/clock.h"
#include "runtime/engine/task.h"

typedef struct df_watcher {
    int event; /* An eventfd: writing to it ends a wait. */
    int signals;
    bool blocks_signals;
    sigset_t mask_before;
    pthread_mutex_t lock;
    df_buffer wishes, descriptors;
} df_watcher;

/* Blocks the two signals in this thread, and so in those that it starts, until it is closed. */
bool df_watcher_open(df_watcher *watcher, df_status *status);
/* For a process whose signals are another's business. */
bool df_watcher_open_without_signals(df_watcher *watcher, df_status *status);
void df_watcher_close(df_watcher *watcher);

/* The task is woken once, when the descriptor (if not -1) can be read or the time has come. */
void df_watcher_add(df_watcher *watcher, df_task *task, int descriptor, int64_t at);
/* Before the tasks are closed. */
void df_watcher_forget_all(df_watcher *watcher);

/* Waits for something to happen, at most until `deadline`, and wakes whoever wished for it. Returns a signal, or 0. */
int df_watcher_wait(df_watcher *watcher, int64_t deadline);
