/* The one instance that hands a sink's text to its connector. The rows were formatted upstream, by all threads. */
#include "runtime/connectors/connector.h"

typedef struct sink_stage {
    df_stage stage;
    void *connection;
    bool has_header;
} sink_stage;

static bool open_sink(df_stage *stage) {
    const df_sink_plan *plan = &stage->plan->sink;
    return (((sink_stage *)stage)->connection = plan->connector->open(plan->settings, &stage->status)) != NULL;
}

static bool write_text(df_stage *stage, df_cursor text) {
    return !df_cursor_more(&text) || stage->plan->sink.connector->write(((sink_stage *)stage)->connection, text.next,
                                                                        (size_t)(text.end - text.next), &stage->status);
}

/* It waits for the first rows, so that a job that fails at once prints nothing. */
static bool write_header_once(df_stage *stage) {
    sink_stage *self = (sink_stage *)stage;
    const df_format_plan *format = &stage->plan->sink.format;
    if (self->has_header || !format->format->write_header) return true;
    self->has_header = true;
    df_buffer header = {0};
    format->format->write_header(format->codec, &header);
    bool written = write_text(stage, df_cursor_over(&header));
    df_buffer_free(&header);
    return written;
}

static df_result process(df_stage *stage, uint32_t input, df_cursor batch) {
    (void)input;
    return !df_cursor_more(&batch) || (write_header_once(stage) && write_text(stage, batch)) ? DF_DONE : DF_FAILED;
}

static df_result end_input(df_stage *stage, uint32_t input) {
    (void)input;
    return write_header_once(stage) ? DF_DONE : DF_FAILED;
}

static bool commit(df_stage *stage, uint64_t checkpoint) {
    const df_sink_connector *connector = stage->plan->sink.connector;
    return !connector->commit || connector->commit(((sink_stage *)stage)->connection, checkpoint, &stage->status);
}

static void close_sink(df_stage *stage) {
    if (((sink_stage *)stage)->connection) stage->plan->sink.connector->close(((sink_stage *)stage)->connection);
}

const df_stage_calls df_sink_stage = {
    .size = sizeof(sink_stage),
    .open = open_sink,
    .process = process,
    .end_input = end_input,
    .commit = commit,
    .close = close_sink,
};
