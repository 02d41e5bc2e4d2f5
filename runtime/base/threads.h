#pragma once

#include <pthread.h>

#include <dflow/status.h>

/* It starts with the signals that stop a job blocked, so that those go to the thread that waits for them. */
bool df_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument, df_status *status);
