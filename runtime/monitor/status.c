#include <math.h>

#include <dflow/time.h>

#include "runtime/monitor/view.h"
#include "runtime/monitor/wording.h"

typedef struct writer {
    df_buffer *text;
    const df_view *view;
    const df_job_plan *job;
    df_arena arena;
} writer;

/* `name` is NULL within an array. */
static void put(writer *self, const char *name, const char *json) {
    char last = self->text->data[self->text->size - 1];
    if (last != '{' && last != '[') df_buffer_append_text(self->text, ",");
    if (name) df_buffer_printf(self->text, "\"%s\":", name);
    df_buffer_append_text(self->text, json);
}

static void end(writer *self, const char *bracket) { df_buffer_append_text(self->text, bracket); }

static void put_text(writer *self, const char *name, const char *text) {
    put(self, name, df_json_quoted(&self->arena, text));
}

/* NaN stands for null. */
static void put_number(writer *self, const char *name, double number) {
    put(self, name, isnan(number) ? "null" : df_arena_printf(&self->arena, "%.16g", number));
}

static void put_count(writer *self, const char *name, uint64_t count) { put_number(self, name, (double)count); }

static void put_seconds(writer *self, const char *name, int64_t micros, bool is_known) {
    put_number(self, name, is_known ? (double)micros / DF_SECOND : NAN);
}

static void put_rate(writer *self, const char *name, uint64_t before, uint64_t after) {
    put_number(self, name, round(10 * df_rate(self->view->recent, self->view->latest, after - before)) / 10);
}

static void put_share(writer *self, const char *name, double share) {
    put_number(self, name, round(1e4 * share) / 1e4);
}

static void put_job(writer *self) {
    const df_view *view = self->view;
    double progress = df_sample_progress(self->job, view->latest);
    int64_t left = df_time_left(self->job, view->earlier, view->latest);
    put_text(self, "pipeline", view->job->file);
    put_text(self, "phase", df_phase_name(view->latest->phase));
    put_seconds(self, "time", view->latest->clock, true);
    put_seconds(self, "started_at", view->job->started_at, true);
    put_count(self, "restarts", (uint64_t)view->job->restart_count);
    put_count(self, "threads", view->latest->thread_count);
    put_share(self, "progress", progress > 0 ? progress : NAN);
    put_seconds(self, "seconds_left", left, left >= 0);
}

static void put_totals(writer *self) {
    df_totals before = df_sample_totals(self->job, self->view->recent),
              after = df_sample_totals(self->job, self->view->latest);
    put_count(self, "read", after.read);
    put_count(self, "written", after.written);
    put_count(self, "late", after.late);
    put_count(self, "rejected", after.rejected);
    put_rate(self, "read_per_second", before.read, after.read);
    put_rate(self, "written_per_second", before.written, after.written);
}

static const char *kind_of(const df_stage_plan *stage) {
    if (df_is_source(stage)) return "source";
    if (df_is_sink(stage)) return "sink";
    if (stage->calls == &df_keyed_stage) return "keyed";
    if (stage->calls == &df_aggregate_stage) return "aggregate";
    return stage->calls == &df_sort_stage ? "sort" : "rows";
}

static double kafka_lag_of(const df_sample *sample, uint32_t stage) {
    double lag = NAN;
    for (size_t i = 0; i < sample->lag_count; i++)
        if (sample->lags[i].stage == stage) lag = (isnan(lag) ? 0 : lag) + (double)sample->lags[i].lag;
    return lag;
}

static void put_stage(writer *self, uint32_t index) {
    const df_sample *recent = self->view->recent, *latest = self->view->latest;
    const df_stage_plan *plan = &self->job->stages[index];
    const df_stage_sample *stage = &latest->stages[index];
    put_count(self, "stage", index + 1);
    put_text(self, "name", plan->name);
    put_text(self, "kind", kind_of(plan));
    put_text(self, "operator", plan->label);
    put_text(self, "place", plan->place);
    put_count(self, "instances", stage->instance_count);
    put_count(self, "rows_in", stage->rows_in);
    put_count(self, "rows_out", stage->rows_out);
    put_rate(self, "in_per_second", recent->stages[index].rows_in, stage->rows_in);
    put_rate(self, "out_per_second", recent->stages[index].rows_out, stage->rows_out);
    put_share(self, "busy", df_busy_share(recent, latest, index));
    put_share(self, "blocked", df_blocked_share(recent, latest, index));
    put_number(self, "state_bytes", plan->calls->state_bytes ? (double)stage->state_bytes : NAN);
    put_seconds(self, "watermark", stage->watermark, df_is_a_time(stage->watermark));
    put_number(self, "kafka_lag", kafka_lag_of(latest, index));
}

static void put_edge(writer *self, uint32_t index) {
    put_count(self, "from", self->job->edges[index].from + 1);
    put_count(self, "to", self->job->edges[index].to + 1);
    put_rate(self, "per_second", self->view->recent->edge_rows[index], self->view->latest->edge_rows[index]);
}

static void put_finding(writer *self, uint32_t index) {
    const df_finding *finding = &self->view->findings.items[index];
    put_text(self, "kind", df_finding_kind_name(finding->kind));
    put_text(self, "message", finding->sentence);
    put_text(self, "hint", finding->hint);
    df_buffer_append_text(self->text, df_finding_fields(self->job, finding, &self->arena));
}

static void put_checkpoint(writer *self, uint32_t index) {
    df_checkpoint_record record = self->view->latest->checkpoints.latest[index];
    put_count(self, "number", record.number);
    put(self, "failed", record.has_failed ? "true" : "false");
    put_seconds(self, "time", record.ended_at, true);
    put_seconds(self, "duration", record.duration, true);
    put_seconds(self, "alignment", record.alignment, !record.has_failed);
    put_number(self, "bytes", record.has_failed ? NAN : (double)record.bytes);
}

static void put_objects(writer *self, const char *name, size_t count, void (*put_members)(writer *, uint32_t)) {
    put(self, name, "[");
    for (uint32_t i = 0; i < count; i++) {
        put(self, NULL, "{");
        put_members(self, i);
        end(self, "}");
    }
    end(self, "]");
}

static void put_checkpoints(writer *self) {
    const df_checkpoint_log *log = &self->view->latest->checkpoints;
    if (!self->view->latest->keeps_checkpoints) return put(self, "checkpoints", "null");
    put(self, "checkpoints", "{");
    put_count(self, "completed", log->completed_count);
    put_count(self, "failed", log->failed_count);
    put_objects(self, "latest",
                (size_t)df_least((int64_t)(log->completed_count + log->failed_count), DF_LOGGED_CHECKPOINTS),
                put_checkpoint);
    end(self, "}");
}

void df_write_status(df_buffer *text, const df_view *view) {
    writer self = {text, view, .job = view->job->plan};
    df_buffer_append_text(text, "{");
    put_job(&self);
    put_totals(&self);
    put_objects(&self, "findings", view->findings.count, put_finding);
    put_objects(&self, "stages", self.job->stage_count, put_stage);
    put_objects(&self, "edges", self.job->edge_count, put_edge);
    put_checkpoints(&self);
    end(&self, "}\n");
    df_arena_free(&self.arena);
}
