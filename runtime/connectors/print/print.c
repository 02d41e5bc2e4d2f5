/* `print`: rows on standard output. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/connectors/connector.h"

/* Several sinks may print, and their rows must not be cut into each other. */
static pthread_mutex_t output_lock = PTHREAD_MUTEX_INITIALIZER;

static void *open_print(df_settings settings, df_status *status) {
    (void)settings, (void)status;
    return &output_lock;
}

static bool write_print(void *lock, const char *text, size_t size, df_status *status) {
    pthread_mutex_lock(lock);
    int error = df_write_all(STDOUT_FILENO, text, size) ? 0 : errno;
    pthread_mutex_unlock(lock);
    if (!error) return true;
    return df_fail(status, error == EPIPE ? DF_OUTPUT_CLOSED : DF_OUTSIDE, "cannot write to standard output: %s",
                   strerror(error));
}

static void close_print(void *lock) { (void)lock; }

const df_sink_connector df_print = {.open = open_print, .write = write_print, .close = close_print};
