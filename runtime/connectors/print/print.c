/* `print`: rows on standard output. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"
#include "runtime/connectors/connector.h"

/* Several sinks may print, and their rows must not be cut into each other. */
static pthread_mutex_t output_lock = PTHREAD_MUTEX_INITIALIZER;

/* The header waits for the first rows, so that a job that fails at once prints nothing. */
static void *open_print(const df_sink_request *request, df_status *status) {
    (void)status;
    df_str *unwritten_header = df_allocate(sizeof *unwritten_header);
    *unwritten_header = request->header;
    return unwritten_header;
}

static bool write_print(void *unwritten_header, df_str text, df_status *status) {
    df_str *header = unwritten_header;
    pthread_mutex_lock(&output_lock);
    bool is_written =
        df_write_all(STDOUT_FILENO, header->data, header->size) && df_write_all(STDOUT_FILENO, text.data, text.size);
    int error = errno;
    pthread_mutex_unlock(&output_lock);
    header->size = 0;
    return is_written || df_fail(status, error == EPIPE ? DF_OUTPUT_CLOSED : DF_OUTSIDE,
                                 "cannot write to standard output: %s", strerror(error));
}

static bool end_print(void *unwritten_header, df_status *status) {
    return write_print(unwritten_header, DF_STR(""), status);
}

const df_sink_connector df_print = {.open = open_print, .write = write_print, .end = end_print, .close = df_free};
