#include <math.h>

#include <dflow/time.h>

#include "runtime/monitor/view.h"
#include "runtime/monitor/wording.h"

typedef struct writer {
    df_buffer *text;
    const df_view *view;
    df_arena arena;
    /* The present metric. Its head waits for a first value. */
    const char *name, *type, *help;
    bool has_head;
} writer;

#define COUNTER "counter"
#define GAUGE "gauge"

static void begin(writer *self, const char *name, const char *type, const char *help) {
    self->name = name;
    self->type = type;
    self->help = help;
    self->has_head = false;
}

/* NaN stands for no value. */
static void put(writer *self, const char *labels, double value) {
    if (isnan(value)) return;
    if (!self->has_head)
        df_buffer_printf(self->text, "# HELP %s %s\n# TYPE %s %s\n", self->name, self->help, self->name, self->type);
    self->has_head = true;
    df_buffer_printf(self->text, "%s%s%s%s %.16g\n", self->name, *labels ? "{" : "", labels, *labels ? "}" : "", value);
}

static void put_single(writer *self, const char *name, const char *type, const char *help, double value) {
    begin(self, name, type, help);
    put(self, "", value);
}

/* Of printable text, JSON escapes just what Prometheus does. */
static const char *quoted(writer *self, const char *text) {
    return df_json_quoted(&self->arena, df_printable(&self->arena, text, SIZE_MAX));
}

static const char *stage_labels(writer *self, uint32_t stage) {
    return df_arena_printf(&self->arena, "stage=\"%u\",name=%s", stage + 1,
                           quoted(self, self->view->job->plan->stages[stage].name));
}

static double seconds(int64_t micros) { return (double)micros / DF_SECOND; }

typedef enum stage_metric {
    READ,
    WRITTEN,
    REJECTED,
    IN,
    OUT,
    INSTANCES,
    BUSY,
    BLOCKED,
    STATE,
    WATERMARK,
    LAG
} stage_metric;

static const struct {
    const char *name, *type, *help;
} stage_metrics[] = {
    [READ] = {"dflow_records_in_total", COUNTER, "Rows that a source has read."},
    [WRITTEN] = {"dflow_records_out_total", COUNTER, "Rows that a sink has taken."},
    [REJECTED] = {"dflow_records_rejected_total", COUNTER, "Records that a source could not read."},
    [IN] = {"dflow_stage_records_in_total", COUNTER, "Rows into a stage."},
    [OUT] = {"dflow_stage_records_out_total", COUNTER, "Rows out of a stage."},
    [INSTANCES] = {"dflow_stage_instances", GAUGE, "The parallelism of a stage."},
    [BUSY] = {"dflow_stage_busy_seconds_total", COUNTER, "Time that the instances of a stage worked."},
    [BLOCKED] = {"dflow_stage_blocked_seconds_total", COUNTER, "Time that they waited for a later stage."},
    [STATE] = {"dflow_state_bytes", GAUGE, "About how large the state of a stage is."},
    [WATERMARK] = {"dflow_watermark_timestamp_seconds", GAUGE, "The watermark of a stage."},
    [LAG] = {"dflow_watermark_lag_seconds", GAUGE, "The clock less the watermark of a stage."},
};

static double stage_value(const df_view *view, uint32_t index, stage_metric metric) {
    const df_stage_plan *plan = &view->job->plan->stages[index];
    const df_stage_sample *stage = &view->latest->stages[index];
    switch (metric) {
    case READ: return df_is_source(plan) ? (double)stage->rows_in : NAN;
    case WRITTEN: return df_is_sink(plan) ? (double)stage->rows_out : NAN;
    case REJECTED: return df_is_source(plan) ? (double)stage->rejected_count : NAN;
    case IN: return (double)stage->rows_in;
    case OUT: return (double)stage->rows_out;
    case INSTANCES: return stage->instance_count ? (double)stage->instance_count : NAN;
    case BUSY: return seconds(stage->busy);
    case BLOCKED: return seconds(stage->blocked);
    case STATE: return plan->calls->state_bytes ? (double)stage->state_bytes : NAN;
    case WATERMARK: return df_is_a_time(stage->watermark) ? seconds(stage->watermark) : NAN;
    case LAG: return df_is_a_time(stage->watermark) ? seconds(view->latest->clock - stage->watermark) : NAN;
    }
    return NAN;
}

static void put_stages(writer *self) {
    uint32_t count = self->view->job->plan->stage_count;
    const char **labels = DF_NEW_ARRAY(&self->arena, const char *, count);
    for (uint32_t i = 0; i < count; i++) labels[i] = stage_labels(self, i);
    for (stage_metric metric = 0; metric < DF_COUNT(stage_metrics); metric++) {
        begin(self, stage_metrics[metric].name, stage_metrics[metric].type, stage_metrics[metric].help);
        for (uint32_t i = 0; i < count; i++) put(self, labels[i], stage_value(self->view, i, metric));
    }
}

static void put_late_rows(writer *self) {
    const df_job_plan *job = self->view->job->plan;
    begin(self, "dflow_records_late_total", COUNTER, "Late rows that an operator has left out.");
    for (uint32_t i = 0; i < job->late_count; i++)
        put(self,
            df_arena_printf(&self->arena, "id=%s,name=%s", quoted(self, job->late[i].id),
                            quoted(self, job->late[i].name)),
            (double)self->view->latest->late_counts[i]);
}

static void put_lags(writer *self) {
    const df_sample *sample = self->view->latest;
    begin(self, "dflow_kafka_lag_records", GAUGE, "Offsets from what the job has read to the end of a partition.");
    for (size_t i = 0; i < sample->lag_count; i++) {
        df_partition_lag lag = sample->lags[i];
        put(self,
            df_arena_printf(&self->arena, "%s,topic=%s,partition=\"%d\"", stage_labels(self, lag.stage),
                            quoted(self, lag.topic), lag.partition),
            (double)lag.lag);
    }
}

static void put_checkpoints(writer *self, const df_checkpoint_log *log) {
    put_single(self, "dflow_checkpoints_completed_total", COUNTER, "Checkpoints stored.", (double)log->completed_count);
    put_single(self, "dflow_checkpoints_failed_total", COUNTER, "Checkpoints abandoned.", (double)log->failed_count);
    df_checkpoint_record last = log->last_completed;
    if (!last.number) return;
    put_single(self, "dflow_checkpoint_duration_seconds", GAUGE, "How long the last checkpoint took.",
               seconds(last.duration));
    put_single(self, "dflow_checkpoint_alignment_seconds", GAUGE, "The longest wait for its barriers.",
               seconds(last.alignment));
    put_single(self, "dflow_checkpoint_size_bytes", GAUGE, "The size of the last checkpoint.", (double)last.bytes);
    put_single(self, "dflow_checkpoint_timestamp_seconds", GAUGE, "When it was stored.", seconds(last.ended_at));
}

static void put_findings(writer *self) {
    df_findings findings = self->view->findings;
    begin(self, "dflow_diagnosis", GAUGE, "Whether the job has a finding of that kind.");
    for (df_finding_kind kind = 0; kind < DF_FINDING_KINDS; kind++) {
        bool is_found = false;
        for (size_t i = 0; i < findings.count; i++) is_found |= findings.items[i].kind == kind;
        put(self, df_arena_printf(&self->arena, "kind=\"%s\"", df_finding_kind_name(kind)), is_found);
    }
}

void df_write_metrics(df_buffer *text, const df_view *view) {
    writer self = {text, .view = view};
    put_stages(&self);
    put_late_rows(&self);
    put_lags(&self);
    double progress = df_sample_progress(view->job->plan, view->latest);
    put_single(&self, "dflow_input_progress_ratio", GAUGE, "How much of the input has been read.",
               progress > 0 ? progress : NAN);
    if (view->latest->keeps_checkpoints) put_checkpoints(&self, &view->latest->checkpoints);
    put_findings(&self);
    put_single(&self, "dflow_start_time_seconds", GAUGE, "When the job last started.", seconds(view->job->started_at));
    put_single(&self, "dflow_restarts_total", COUNTER, "How often it has been started again.",
               (double)view->job->restart_count);
    df_arena_free(&self.arena);
}
