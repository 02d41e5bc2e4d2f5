/* The samples of the last few seconds. One thread at a time adds to it, and may read it meanwhile. Others read it
 * between `df_history_hold` and `df_history_release`. */
#pragma once

#include <pthread.h>

#include "runtime/monitor/view.h"

enum { DF_SAMPLE_MICROS = 250000, DF_KEPT_SAMPLES = 21 };

typedef struct df_kept_sample {
    df_sample sample;
    df_findings findings;
    df_arena arena;
} df_kept_sample;

typedef struct df_history {
    const df_job_facts *job;
    pthread_mutex_t lock;
    pthread_cond_t has_grown;
    df_kept_sample kept[DF_KEPT_SAMPLES]; /* The newest first. There is always one. */
    size_t count;
    df_arena next_arena; /* For the sample that is added next. */
} df_history;

void df_history_open(df_history *history, const df_job_facts *job);
void df_history_close(df_history *history);

/* Diagnoses it too. Samples that come faster than the usual take each other's place, so the span stays the same. */
void df_history_add(df_history *history, df_sample sample);
df_view df_history_view(const df_history *history);

/* First waits for a sample that was taken at `since` or later, but only until `deadline`. Both are by the steady clock.
 */
df_view df_history_hold(df_history *history, int64_t since, int64_t deadline);
void df_history_release(df_history *history);
