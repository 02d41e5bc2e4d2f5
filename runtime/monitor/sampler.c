#include "runtime/monitor/sampler.h"

#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/monitor/source_survey.h"

/* While one sample is taken. */
typedef struct taking {
    df_sampler *sampler;
    df_sample *sample;
    df_arena *arena;
    df_buffer lags;
} taking;

void df_sampler_open(df_sampler *sampler, const df_job_plan *job, bool is_thorough) {
    *sampler = (df_sampler){job, .is_thorough = is_thorough};
    sampler->tallies = DF_NEW_ARRAY(&sampler->arena, df_key_tally, job->stage_count);
    sampler->source_bytes = DF_NEW_ARRAY(&sampler->arena, uint64_t, job->stage_count);
}

void df_sampler_close(df_sampler *sampler) {
    for (uint32_t i = 0; i < sampler->job->stage_count; i++) df_key_tally_free(&sampler->tallies[i]);
    df_arena_free(&sampler->arena);
}

void df_sampler_attach(df_sampler *sampler, df_execution *execution, uint32_t thread_count) {
    sampler->phase = DF_RUNNING;
    sampler->execution = execution;
    sampler->thread_count = thread_count;
    sampler->attached_at = df_steady_clock();
}

static void weigh_splits(df_sampler *sampler) {
    const df_splits *splits = &sampler->execution->splits;
    sampler->split_bytes = DF_NEW_ARRAY(&sampler->arena, uint64_t, splits->listed_count);
    for (const df_split_name *split = splits->listed; split < splits->listed + splits->listed_count; split++) {
        const df_source_connector *connector = split->source->source.connector;
        sampler->split_bytes[split->id] = connector->weigh ? connector->weigh(split->name) : 0;
        sampler->source_bytes[split->source - sampler->job->stages] += sampler->split_bytes[split->id];
    }
}

/* A task that has gone quiet since its state was measured is woken to measure it again. */
static uint64_t ask_state_bytes(df_task *task) {
    DF_POKE(task->meter.wants_state_bytes, true);
    if (DF_PEEK(task->meter.is_state_stale)) task->host.wake(&task->host);
    return DF_PEEK(task->meter.state_bytes);
}

static void read_meters(taking *self, df_task *tasks, df_stage_sample *stage) {
    int64_t busy = 0, blocked = 0;
    stage->instance_busy = DF_NEW_ARRAY(self->arena, int64_t, stage->instance_count);
    stage->watermark = DF_END_OF_TIME;
    stage->state_bytes = 0;
    for (df_task *task = tasks; task < tasks + stage->instance_count; task++) {
        busy += stage->instance_busy[task - tasks] = df_stopwatch_read(&task->meter.busy, self->sample->at);
        blocked += df_stopwatch_read(&task->meter.blocked, self->sample->at);
        stage->watermark = df_least(stage->watermark, DF_PEEK(task->meter.watermark));
        if (self->sampler->is_thorough && task->calls->state_bytes) stage->state_bytes += ask_state_bytes(task);
        for (uint32_t i = 0; i < task->stage->output_count; i++)
            self->sample->edge_rows[task->outlets[i].edge - self->sampler->job->edges] +=
                DF_PEEK(task->meter.rows_sent[i]);
    }
    /* A stopwatch that is read just as it is set may be a little out, and counters must never fall. */
    stage->busy = df_greatest(stage->busy, busy);
    stage->blocked = df_greatest(stage->blocked, blocked);
}

static df_key_share tally_keys(taking *self, df_task *tasks, uint32_t index) {
    df_key_tally *tally = &self->sampler->tallies[index];
    for (uint32_t i = 0; i < tasks->instance_count; i++) df_key_tally_collect(tally, &tasks[i].meter.key_sample);
    df_key_share keys = df_key_tally_result(tally, tasks->stage->plan->keyed.key, self->sample->at);
    if (keys.commonest) keys.commonest = df_arena_text(self->arena, keys.commonest, strlen(keys.commonest));
    return keys;
}

static void survey_source(taking *self, df_sequencer *sequencer, uint32_t index) {
    const df_sampler *sampler = self->sampler;
    df_source_survey survey = {self->arena,
                               index,
                               &self->sample->stages[index],
                               self->sample->clock,
                               self->sample->at - sampler->attached_at,
                               !sampler->job->is_endless,
                               sampler->source_bytes[index] ? sampler->split_bytes : NULL,
                               sampler->is_thorough ? &self->lags : NULL};
    df_survey_source(&survey, sequencer);
}

static void sample_stage(taking *self, df_task *tasks) {
    const df_job_plan *job = self->sampler->job;
    const df_stage_plan *plan = tasks->stage->plan;
    uint32_t index = (uint32_t)(plan - job->stages);
    df_stage_sample *stage = &self->sample->stages[index];
    stage->instance_count = tasks->instance_count;
    stage->is_running = true;
    for (uint32_t i = 0; i < tasks->stage->output_count; i++)
        self->sample->edge_rows[tasks->outlets[i].edge - job->edges] = 0;
    read_meters(self, tasks, stage);
    if (df_is_source(plan)) survey_source(self, tasks->host.sequencer, index);
    if (df_is_sink(plan)) stage->rows_out = DF_PEEK(tasks->meter.rows_taken);
    if (tasks->calls->next_key && plan->keyed.key) stage->keys = tally_keys(self, tasks, index);
}

/* But for a source's rows in and a sink's rows out, a stage's rows are those of its edges. */
static void add_up_edges(const df_job_plan *job, df_sample *sample) {
    for (uint32_t i = 0; i < job->stage_count; i++) {
        if (!df_is_source(&job->stages[i])) sample->stages[i].rows_in = 0;
        if (!df_is_sink(&job->stages[i])) sample->stages[i].rows_out = 0;
    }
    for (uint32_t i = 0; i < job->edge_count; i++) {
        sample->stages[job->edges[i].from].rows_out += sample->edge_rows[i];
        sample->stages[job->edges[i].to].rows_in += sample->edge_rows[i];
    }
}

static void sample_execution(df_sampler *sampler, df_sample *sample, df_arena *arena) {
    df_execution *execution = sampler->execution;
    taking self = {sampler, sample, .arena = arena};
    for (df_task *first = execution->tasks; first < execution->tasks + execution->task_count;
         first += first->instance_count)
        sample_stage(&self, first);
    add_up_edges(sampler->job, sample);
    for (uint32_t i = 0; i < sampler->job->late_count; i++)
        sample->late_counts[i] = df_late_log_count(&execution->late_log, i) - execution->recovery.late_before[i].count;
    sample->keeps_checkpoints = execution->recovery.storage;
    sample->checkpoints = df_coordinator_history(&execution->coordinator);
    sample->lag_count = self.lags.size / sizeof *sample->lags;
    if (sample->lag_count)
        sample->lags = memcpy(df_arena_allocate(arena, self.lags.size), self.lags.data, self.lags.size);
    df_buffer_free(&self.lags);
}

static df_sample carry_over(const df_sampler *sampler, const df_sample *previous, df_arena *arena) {
    const df_job_plan *job = sampler->job;
    df_sample sample = df_blank_sample(job, arena);
    for (uint32_t i = 0; i < job->stage_count; i++) {
        df_stage_sample *stage = &sample.stages[i];
        *stage = previous->stages[i];
        stage->is_running = false;
        stage->instance_busy = NULL;
        stage->time = (df_source_time){0};
        stage->keys = (df_key_share){0};
        stage->input_bytes = sampler->source_bytes[i];
    }
    memcpy(sample.edge_rows, previous->edge_rows, job->edge_count * sizeof *sample.edge_rows);
    memcpy(sample.late_counts, previous->late_counts, job->late_count * sizeof *sample.late_counts);
    sample.keeps_checkpoints = previous->keeps_checkpoints;
    sample.checkpoints = previous->checkpoints;
    return sample;
}

static df_sample take(df_sampler *sampler, const df_sample *previous, df_arena *arena) {
    df_sample sample = carry_over(sampler, previous, arena);
    sample.at = df_steady_clock();
    sample.clock = df_wall_clock();
    sample.phase = sampler->phase;
    sample.thread_count = sampler->thread_count;
    if (sampler->execution) sample_execution(sampler, &sample, arena);
    return sample;
}

df_sample df_sampler_take(df_sampler *sampler, const df_sample *previous, df_arena *arena) {
    if (sampler->execution && !sampler->job->is_endless && !sampler->split_bytes) weigh_splits(sampler);
    return take(sampler, previous, arena);
}

df_sample df_sampler_detach(df_sampler *sampler, const df_sample *previous, df_arena *arena) {
    const df_execution *execution = sampler->execution;
    if (!execution->task_count || execution->tasks->stage->plan->pass + 1 == execution->pass_count)
        sampler->phase = DF_FINISHING;
    df_sample sample = take(sampler, previous, arena);
    sampler->execution = NULL;
    return sample;
}
