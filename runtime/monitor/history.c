#include "runtime/monitor/history.h"

#include <string.h>

#include "runtime/base/clock.h"

enum { SAMPLES_FOR_RATES = 8 };

void df_history_open(df_history *history, const df_job_facts *job) {
    *history = (df_history){job, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .count = 1};
    df_kept_sample *first = history->kept;
    first->sample = df_blank_sample(job->plan, &first->arena);
    first->sample.at = df_steady_clock();
    first->sample.clock = df_wall_clock();
}

void df_history_close(df_history *history) {
    for (size_t i = 0; i < DF_KEPT_SAMPLES; i++) df_arena_free(&history->kept[i].arena);
    df_arena_free(&history->next_arena);
    pthread_mutex_destroy(&history->lock);
    pthread_cond_destroy(&history->has_grown);
}

static const df_sample *sample_of_age(const df_history *history, size_t age) {
    return &history->kept[age < history->count ? age : history->count - 1].sample;
}

void df_history_add(df_history *history, df_sample sample) {
    df_kept_sample *kept = history->kept;
    df_findings findings =
        df_diagnose(history->job->plan, sample_of_age(history, SIZE_MAX), &sample, &history->next_arena);
    bool replaces = history->count > 1 && kept[0].sample.at - kept[1].sample.at < DF_SAMPLE_MICROS;
    size_t dropped = replaces ? 0 : DF_KEPT_SAMPLES - 1;
    df_arena spare = kept[dropped].arena;

    pthread_mutex_lock(&history->lock);
    memmove(kept + 1, kept, dropped * sizeof *kept);
    kept[0] = (df_kept_sample){sample, findings, history->next_arena};
    history->count += !replaces && history->count < DF_KEPT_SAMPLES;
    pthread_cond_broadcast(&history->has_grown);
    pthread_mutex_unlock(&history->lock);

    df_arena_reset(&spare);
    history->next_arena = spare;
}

/* Until a job runs it shows no progress, even if it is to resume near its end. */
static const df_sample *oldest_since_start(const df_history *history) {
    size_t age = history->count - 1;
    while (age && history->kept[age].sample.phase == DF_STARTING) age--;
    return sample_of_age(history, age);
}

df_view df_history_view(const df_history *history) {
    return (df_view){history->job, oldest_since_start(history), sample_of_age(history, SAMPLES_FOR_RATES),
                     sample_of_age(history, 0), history->kept[0].findings};
}

df_view df_history_hold(df_history *history, int64_t since, int64_t deadline) {
    pthread_mutex_lock(&history->lock);
    while (history->kept[0].sample.at < since && df_wait_until(&history->has_grown, &history->lock, deadline)) continue;
    return df_history_view(history);
}

void df_history_release(df_history *history) { pthread_mutex_unlock(&history->lock); }
