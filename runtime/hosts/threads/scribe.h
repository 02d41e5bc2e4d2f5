/* The thread that stores checkpoints behind the running job. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "runtime/engine/execution.h"

typedef struct df_scribe {
    df_execution *execution;
    int exit_event; /* An eventfd, written if it fails. */
    sem_t work;
    pthread_t thread;
    atomic_bool is_running, is_working, is_leaving, has_failed;
    df_status status;
} df_scribe;

bool df_scribe_start(df_scribe *scribe, df_execution *execution, int exit_event, df_status *status);
/* Any thread may call this, also when it is not running. */
void df_scribe_wake(df_scribe *scribe);
/* Has it stop working once it has stored the checkpoint in hand. */
void df_scribe_dismiss(df_scribe *scribe);
/* Waits for the checkpoint that it is storing, and passes on its failure. Also if it was never started. */
void df_scribe_stop(df_scribe *scribe, df_status *status);
