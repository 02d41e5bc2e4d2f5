/* The one instance that hands a sink's text to its connector. The rows were formatted upstream, by all threads. */
#include "runtime/connectors/connector.h"
#include "runtime/engine/host.h"

typedef struct sink_stage {
    df_stage stage;
    const df_sink_connector *connector;
    void *sink;
    df_buffer header;
    bool has_set_clock;
} sink_stage;

static df_schema describe(const df_stage_plan *plan, df_arena *arena) {
    return plan->sink.connector->describe ? plan->sink.connector->describe(arena) : (df_schema){0};
}

static bool open_sink(df_stage *stage) {
    sink_stage *self = (sink_stage *)stage;
    const df_format_plan *format = &stage->plan->sink.format;
    df_status cause = {0};
    if (format->format && format->format->can_write && !format->format->can_write(format->codec, &cause)) {
        df_fail(&stage->status, cause.code, "`%s`: %s", stage->plan->name, cause.message);
        df_status_clear(&cause);
        return false;
    }
    df_buffer_reserve(&self->header, 0);
    if (format->format && format->format->write_header) format->format->write_header(format->codec, &self->header);
    df_sink_request request = {stage->plan,
                               {self->header.data, self->header.size},
                               stage->host->run_name,
                               stage->host->open_storage,
                               stage->host->log,
                               stage->host->is_exactly_once,
                               stage->host->is_start_chosen,
                               stage->host->has_other_branch,
                               stage->host->printed};
    self->connector = stage->plan->sink.connector;
    return (self->sink = self->connector->open(&request, &stage->status)) != NULL;
}

static bool restore(df_stage *stage, df_cursor state) {
    sink_stage *self = (sink_stage *)stage;
    return self->connector->restore(self->sink, state, &stage->status);
}

static bool restore_attachment(df_stage *stage, const char *name, df_str bytes) {
    sink_stage *self = (sink_stage *)stage;
    return self->connector->restore_attachment(self->sink, name, bytes, &stage->status);
}

static bool start(df_stage *stage) {
    sink_stage *self = (sink_stage *)stage;
    return !self->connector->start || self->connector->start(self->sink, &stage->status);
}

static df_result process(df_stage *stage, uint32_t input, df_cursor batch) {
    (void)input;
    sink_stage *self = (sink_stage *)stage;
    df_str text = {batch.next, (size_t)(batch.end - batch.next)};
    if (!text.size) return DF_DONE;
    if (self->connector->send_gathered && !self->has_set_clock) {
        stage->host->set_clock(stage->host, stage->host->now(stage->host) + self->connector->longest_wait);
        self->has_set_clock = true;
    }
    return self->connector->write(self->sink, text, &stage->status) ? DF_DONE : DF_FAILED;
}

static df_result on_clock(df_stage *stage, int64_t now) {
    (void)now;
    sink_stage *self = (sink_stage *)stage;
    self->has_set_clock = false;
    return self->connector->send_gathered(self->sink, &stage->status) ? DF_DONE : DF_FAILED;
}

static df_result end_input(df_stage *stage, uint32_t input) {
    (void)input;
    sink_stage *self = (sink_stage *)stage;
    return !self->connector->end || self->connector->end(self->sink, &stage->status) ? DF_DONE : DF_FAILED;
}

static bool snapshot(df_stage *stage, df_snapshot *snapshot) {
    sink_stage *self = (sink_stage *)stage;
    return !self->connector->snapshot || self->connector->snapshot(self->sink, snapshot, &stage->status);
}

static bool commit(df_stage *stage, uint64_t checkpoint) {
    sink_stage *self = (sink_stage *)stage;
    return !self->connector->commit || self->connector->commit(self->sink, checkpoint, &stage->status);
}

static void close_sink(df_stage *stage) {
    sink_stage *self = (sink_stage *)stage;
    if (self->sink) self->connector->close(self->sink);
    df_buffer_free(&self->header);
}

const df_stage_calls df_sink_stage = {
    .size = sizeof(sink_stage),
    .describe = describe,
    .open = open_sink,
    .restore = restore,
    .restore_attachment = restore_attachment,
    .start = start,
    .process = process,
    .on_clock = on_clock,
    .end_input = end_input,
    .snapshot = snapshot,
    .commit = commit,
    .close = close_sink,
};
