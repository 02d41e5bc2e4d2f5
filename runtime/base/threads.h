#pragma once

#include <pthread.h>
#include <signal.h>

#include <dflow/status.h>

/* Blocks the signals that stop a job, in this thread and those that it starts. Returns their set. */
sigset_t df_block_stop_signals(sigset_t *mask_before);

/* It starts with those signals blocked, so that they go to the thread that waits for them. */
bool df_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument, df_status *status);
