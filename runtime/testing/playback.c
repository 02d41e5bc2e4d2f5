#include "runtime/testing/playback.h"

#include <dflow/strings.h>

#include "runtime/hosts/sim/memory_storage.h"

void df_playback_open(df_playback *playback, const df_job_plan *job, df_arena *arena, df_status *status) {
    *playback = (df_playback){
        .given_job = job,
        .job = *job,
        .stages = DF_NEW_ARRAY(arena, df_stage_plan, job->stage_count),
        .feeds = DF_NEW_ARRAY(arena, df_feed, job->stage_count),
        .status = status,
    };
    playback->job.stages = playback->stages;
    for (uint32_t i = 0; i < job->stage_count; i++) {
        playback->stages[i] = job->stages[i];
        if (job->stages[i].calls == &df_source_stage) df_feed_connect(&playback->feeds[i], &playback->stages[i], arena);
    }
}

void df_playback_close(df_playback *playback, df_log *log) {
    if (playback->has_started) {
        df_execution_warn(&playback->stepper.execution, log);
        df_stepper_close(&playback->stepper);
    }
    for (uint32_t i = 0; i < playback->job.stage_count; i++) df_feed_free(&playback->feeds[i]);
    df_buffer_free(&playback->waiting);
    df_memory_storage_reset();
}

bool df_has_port(df_settings settings, int64_t port) { return *DF_SETTING(settings, "port", DF_INT, int64_t) == port; }

static bool reads_port(const df_playback *playback, uint32_t stage, int64_t port) {
    const df_stage_plan *plan = &playback->given_job->stages[stage];
    return plan->calls == &df_source_stage && df_has_port(plan->source.settings, port);
}

void df_playback_set_rejection(df_playback *playback, int64_t port, bool keeps_unreadable) {
    for (uint32_t i = 0; i < playback->job.stage_count; i++)
        if (reads_port(playback, i, port)) playback->stages[i].source.keeps_unreadable = keeps_unreadable;
}

void df_playback_give(df_playback *playback, df_given given) {
    df_buffer_append(&playback->waiting, &given, sizeof given);
}

static bool add_change(df_playback *playback, uint32_t stage, const df_type *type, const char *change) {
    df_str op = *(const df_str *)(change + type->fields[0].offset);
    bool deletes = df_str_equal(op, DF_STR("delete"));
    if (!deletes && !df_str_equal(op, DF_STR("insert")))
        return df_fail(playback->status, DF_BAD_DATA, "`%s` is given the op \"%.*s\", not \"insert\" or \"delete\"",
                       playback->stages[stage].name, (int)op.size, op.data);
    df_feed_add_row(&playback->feeds[stage], type->fields[1].type, change + type->fields[1].offset, deletes);
    return true;
}

static bool feed(df_playback *playback, uint32_t stage, const df_given *given) {
    if (given->is_raw) return df_feed_add_lines(&playback->feeds[stage], given->items, playback->status);
    const df_type *type = given->change ? given->change : playback->stages[stage].source.row;
    for (int64_t i = 0; i < given->items.count; i++) {
        const char *item = (const char *)given->items.items + (size_t)i * type->size;
        if (!given->change)
            df_feed_add_row(&playback->feeds[stage], type, item, false);
        else if (!add_change(playback, stage, type, item))
            return false;
    }
    return true;
}

static bool is_in_wave(const df_stage_plan *stage, uint32_t pass, uint32_t wave) {
    return stage->calls == &df_source_stage && stage->pass == pass && stage->source.wave == wave;
}

static bool play_wave(df_playback *playback, uint32_t pass, uint32_t wave, bool ends) {
    const df_given *givens = (const df_given *)playback->waiting.data;
    for (size_t i = 0; i < playback->waiting.size / sizeof *givens; i++)
        for (uint32_t stage = 0; stage < playback->job.stage_count; stage++) {
            if (!is_in_wave(&playback->stages[stage], pass, wave) || !reads_port(playback, stage, givens[i].port))
                continue;
            if (!feed(playback, stage, &givens[i]) || !df_stepper_settle(&playback->stepper, playback->status))
                return false;
        }
    for (uint32_t stage = 0; ends && stage < playback->job.stage_count; stage++)
        if (is_in_wave(&playback->stages[stage], pass, wave)) df_feed_end(&playback->feeds[stage]);
    return df_stepper_settle(&playback->stepper, playback->status);
}

static bool play_pass(df_playback *playback, uint32_t pass, bool ends) {
    if (!playback->stepper.tasks && !df_stepper_open_pass(&playback->stepper, pass, playback->status)) return false;
    for (uint32_t wave = 0; wave <= playback->stepper.execution.pacer.last_wave; wave++)
        if (!play_wave(playback, pass, wave, ends)) return false;
    if (ends) df_stepper_close_pass(&playback->stepper);
    return true;
}

static bool start(df_playback *playback) {
    if (playback->has_started) return true;
    playback->has_started = true;
    /* Not the number of cores, so that a test means the same on every machine. */
    uint32_t parallelism = playback->job.parallelism ? (uint32_t)playback->job.parallelism : 1;
    df_execution_options options = {.parallelism = parallelism, .chunk_bytes = DF_DEFAULT_CHUNK_BYTES};
    options.recovery = (df_recovery_options){"checkpoints", .open_storage = df_memory_storage_open};
    return df_stepper_open(&playback->stepper, &playback->job, options, playback->status);
}

bool df_playback_settle(df_playback *playback) {
    bool settled = start(playback) && play_pass(playback, 0, false);
    playback->waiting.size = 0;
    return settled;
}

bool df_playback_advance(df_playback *playback, int64_t time) {
    if (time < -DF_TIME_LIMIT || time > DF_TIME_LIMIT)
        return df_fail(playback->status, DF_BAD_DATA, "`advance` must stay within 36,000 years of 1970");
    return df_playback_settle(playback) && df_stepper_advance(&playback->stepper, time, playback->status);
}

bool df_playback_restart(df_playback *playback) {
    return df_playback_settle(playback) && df_stepper_restart(&playback->stepper, playback->status);
}

bool df_playback_finish(df_playback *playback) {
    if (!start(playback)) return false;
    for (uint32_t pass = 0; pass < playback->stepper.execution.pass_count; pass++)
        if (!play_pass(playback, pass, true)) return false;
    return true;
}
