#include "runtime/engine/sources/pacer.h"

struct df_pace {
    const df_source_plan *source; /* NULL if the stage is not a source of this pass. */
    int64_t watermark;
    bool has_caught_up;
};

void df_pacer_open(df_pacer *pacer, const df_job_plan *job, uint32_t pass) {
    *pacer = (df_pacer){job, PTHREAD_MUTEX_INITIALIZER, .paces = df_allocate(job->stage_count * sizeof(struct df_pace)),
                        .slowest_elsewhere = DF_END_OF_TIME};
    for (uint32_t i = 0; i < job->stage_count; i++) {
        const df_stage_plan *stage = &job->stages[i];
        if (stage->calls != &df_source_stage || stage->pass != pass) continue;
        pacer->paces[i] = (struct df_pace){&stage->source, .watermark = DF_START_OF_TIME};
        if (stage->source.wave > pacer->last_wave) pacer->last_wave = stage->source.wave;
    }
}

void df_pacer_close(df_pacer *pacer) {
    pthread_mutex_destroy(&pacer->lock);
    df_buffer_free(&pacer->waiters.hosts);
    df_free(pacer->paces);
}

static struct df_pace *pace_of(const df_pacer *pacer, const df_stage_plan *source) {
    return &pacer->paces[source - pacer->job->stages];
}

bool df_pacer_admits(df_pacer *pacer, const df_stage_plan *source, df_host *host) {
    if (!pacer->last_wave) return true;
    pthread_mutex_lock(&pacer->lock);
    bool admits = pacer->wave == pacer->last_wave ||
                  (source->source.wave <= pacer->wave && !pace_of(pacer, source)->has_caught_up);
    if (!admits) df_waiters_add(&pacer->waiters, host);
    pthread_mutex_unlock(&pacer->lock);
    return admits;
}

void df_pacer_note_caught_up(df_pacer *pacer, const df_stage_plan *source) {
    if (!pacer->last_wave) return;
    pthread_mutex_lock(&pacer->lock);
    pace_of(pacer, source)->has_caught_up = true;
    pthread_mutex_unlock(&pacer->lock);
}

bool df_pacer_holds_sources(df_pacer *pacer) {
    pthread_mutex_lock(&pacer->lock);
    bool holds = pacer->wave < pacer->last_wave;
    pthread_mutex_unlock(&pacer->lock);
    return holds;
}

static bool awaits_quiet(const df_pacer *pacer) {
    bool awaits = pacer->wave < pacer->last_wave;
    for (const struct df_pace *pace = pacer->paces; pace < pacer->paces + pacer->job->stage_count; pace++)
        awaits &= !pace->source || pace->source->wave > pacer->wave || pace->has_caught_up;
    return awaits;
}

bool df_pacer_awaits_quiet(df_pacer *pacer) {
    pthread_mutex_lock(&pacer->lock);
    bool awaits = awaits_quiet(pacer);
    pthread_mutex_unlock(&pacer->lock);
    return awaits;
}

void df_pacer_on_quiet(df_pacer *pacer) {
    pthread_mutex_lock(&pacer->lock);
    bool moves_on = awaits_quiet(pacer);
    pacer->wave += moves_on;
    if (moves_on) df_waiters_wake(&pacer->waiters);
    pthread_mutex_unlock(&pacer->lock);
}

bool df_pacer_may_pause(df_pacer *pacer, const df_stage_plan *source) {
    return source->source.pack && !df_pacer_holds_sources(pacer);
}

void df_pacer_report(df_pacer *pacer, const df_stage_plan *source, int64_t watermark) {
    if (!source->source.pack) return;
    pthread_mutex_lock(&pacer->lock);
    if (watermark > pace_of(pacer, source)->watermark) df_waiters_wake(&pacer->waiters);
    pace_of(pacer, source)->watermark = watermark;
    pthread_mutex_unlock(&pacer->lock);
}

int64_t df_pacer_slowest(df_pacer *pacer, const df_stage_plan *source, df_host *host) {
    pthread_mutex_lock(&pacer->lock);
    int64_t slowest = pacer->slowest_elsewhere;
    for (uint32_t i = 0; i < pacer->job->stage_count; i++) {
        const struct df_pace *pace = &pacer->paces[i];
        if (pace->source && pace->source != &source->source && pace->source->pack == source->source.pack)
            slowest = df_least(slowest, pace->watermark);
    }
    if (host) df_waiters_add(&pacer->waiters, host);
    pthread_mutex_unlock(&pacer->lock);
    return slowest;
}

void df_pacer_open_alone(df_pacer *pacer, const df_job_plan *job, const df_stage_plan *stage) {
    df_pacer_open(pacer, job, stage->pass);
    for (uint32_t i = 0; i < job->stage_count; i++)
        if (&job->stages[i] != stage) pacer->paces[i].source = NULL;
}

bool df_pacer_has_caught_up(df_pacer *pacer, const df_stage_plan *source) {
    pthread_mutex_lock(&pacer->lock);
    bool has_caught_up = source->source.wave == pacer->last_wave || pace_of(pacer, source)->has_caught_up;
    pthread_mutex_unlock(&pacer->lock);
    return has_caught_up;
}

void df_pacer_hear(df_pacer *pacer, uint32_t wave, int64_t slowest) {
    pthread_mutex_lock(&pacer->lock);
    pacer->wave = wave < pacer->last_wave ? wave : pacer->last_wave;
    pacer->slowest_elsewhere = slowest;
    pthread_mutex_unlock(&pacer->lock);
}

int64_t df_pacer_pace(df_pacer *pacer, const df_stage_plan *source) {
    pthread_mutex_lock(&pacer->lock);
    int64_t watermark = pace_of(pacer, source)->watermark;
    pthread_mutex_unlock(&pacer->lock);
    return watermark;
}
