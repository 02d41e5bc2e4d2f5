#include "runtime/base/threads.h"

#include <string.h>

sigset_t df_block_stop_signals(sigset_t *mask_before) {
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stopping, mask_before);
    return stopping;
}

bool df_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument, df_status *status) {
    sigset_t before;
    df_block_stop_signals(&before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !error || df_fail(status, DF_OUTSIDE, "cannot start a thread: %s", strerror(error));
}
