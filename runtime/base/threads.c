#include "runtime/base/threads.h"

#include <signal.h>
#include <string.h>

bool df_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument, df_status *status) {
    sigset_t stopping, before;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stopping, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !error || df_fail(status, DF_OUTSIDE, "cannot start a thread: %s", strerror(error));
}
