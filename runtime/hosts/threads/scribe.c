#include "runtime/hosts/threads/scribe.h"

#include <string.h>
#include <sys/eventfd.h>

static void *work(void *argument) {
    df_scribe *scribe = argument;
    while (!scribe->is_leaving && !scribe->has_failed) {
        sem_wait(&scribe->work);
        scribe->has_failed = !scribe->is_leaving && !df_execution_store(scribe->execution, &scribe->status);
    }
    scribe->is_working = false;
    eventfd_write(scribe->exit_event, 1);
    return NULL;
}

bool df_scribe_start(df_scribe *scribe, df_execution *execution, int exit_event, df_status *status) {
    *scribe = (df_scribe){.execution = execution, .exit_event = exit_event, .is_working = true};
    sem_init(&scribe->work, 0, 0);
    int error = pthread_create(&scribe->thread, NULL, work, scribe);
    scribe->is_running = !error;
    if (error) scribe->is_working = false;
    return !error || df_fail(status, DF_OUTSIDE, "cannot start a thread: %s", strerror(error));
}

void df_scribe_wake(df_scribe *scribe) {
    if (scribe->is_running) sem_post(&scribe->work);
}

void df_scribe_dismiss(df_scribe *scribe) {
    scribe->is_leaving = true;
    df_scribe_wake(scribe);
}

void df_scribe_stop(df_scribe *scribe, df_status *status) {
    if (!scribe->is_running) return;
    df_scribe_dismiss(scribe);
    pthread_join(scribe->thread, NULL);
    scribe->is_running = false;
    sem_destroy(&scribe->work);
    if (scribe->has_failed) df_fail_with(status, &scribe->status);
    df_status_clear(&scribe->status);
}
