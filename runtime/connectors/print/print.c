/* `print`: rows on standard output. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/console.h"
#include "runtime/connectors/connector.h"
#include "runtime/formats/file_encoder.h"

/* Several sinks may print, and their rows must not be cut into each other. */
static pthread_mutex_t output_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct print_sink {
    df_str unwritten_header; /* It waits for the first rows, so that a job that fails at once prints nothing. */
    df_file_encoder encoder;
    df_buffer *printed;
} print_sink;

static void *open_print(const df_sink_request *request, df_status *status) {
    (void)status;
    print_sink *sink = df_allocate(sizeof *sink);
    *sink = (print_sink){.unwritten_header = request->header,
                         .encoder.format = &request->stage->sink.format,
                         .printed = request->printed};
    return sink;
}

static bool write_print(void *opened, df_str text, df_status *status) {
    print_sink *sink = opened;
    text = df_file_encoder_flush(&sink->encoder, text);
    df_str header = sink->unwritten_header;
    sink->unwritten_header.size = 0;
    if (sink->printed) {
        df_buffer_append(sink->printed, header.data, header.size);
        df_buffer_append(sink->printed, text.data, text.size);
        return true;
    }
    pthread_mutex_lock(&output_lock);
    bool is_written = df_console_write_rows(STDOUT_FILENO, header.data, header.size) &&
                      df_console_write_rows(STDOUT_FILENO, text.data, text.size);
    int error = errno;
    pthread_mutex_unlock(&output_lock);
    return is_written || df_fail(status, error == EPIPE ? DF_OUTPUT_CLOSED : DF_OUTSIDE,
                                 "cannot write to standard output: %s", strerror(error));
}

static bool end_print(void *sink, df_status *status) { return write_print(sink, DF_STR(""), status); }

static void close_print(void *sink) {
    df_file_encoder_free(&((print_sink *)sink)->encoder);
    df_free(sink);
}

const df_sink_connector df_print = {.open = open_print, .write = write_print, .end = end_print, .close = close_print};
