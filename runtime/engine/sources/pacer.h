/* What the sources of one pass need to know of each other: whose turn it is to start, and how far behind the slowest
 * is. Any thread may call in, also while it holds a sequencer's lock. */
#pragma once

#include <pthread.h>

#include "runtime/engine/sources/waiters.h"

typedef struct df_pacer {
    const df_job_plan *job;
    pthread_mutex_t lock;
    struct df_pace *paces; /* By stage. */
    uint32_t wave, last_wave;
    int64_t slowest_elsewhere;
    df_waiters waiters;
} df_pacer;

void df_pacer_open(df_pacer *pacer, const df_job_plan *job, uint32_t pass);
void df_pacer_close(df_pacer *pacer);

/* Whether the source may read. If not, the host is woken when that may have changed. */
bool df_pacer_admits(df_pacer *pacer, const df_stage_plan *source, df_host *host);
/* The source has been read to its present end. While later waves wait, it then waits too, so that the job falls quiet.
 */
void df_pacer_note_caught_up(df_pacer *pacer, const df_stage_plan *source);
/* Whether a wave has yet to start. */
bool df_pacer_holds_sources(df_pacer *pacer);
/* Whether the next wave only waits for the job to fall quiet. */
bool df_pacer_awaits_quiet(df_pacer *pacer);
/* No task has anything to do, so all that was read has arrived: starts the next wave, if this one has caught up. */
void df_pacer_on_quiet(df_pacer *pacer);

/* Whether its splits pause when far ahead. They do not if no rows would pile up, nor while a later wave waits for them.
 */
bool df_pacer_may_pause(df_pacer *pacer, const df_stage_plan *source);
/* The watermark of the source's slowest split, or DF_END_OF_TIME if it holds nobody back. */
void df_pacer_report(df_pacer *pacer, const df_stage_plan *source, int64_t watermark);
/* For one that may pause: the least that the others of its pack have reported. The host, if any, is woken by their next
 * report. */
int64_t df_pacer_slowest(df_pacer *pacer, const df_stage_plan *source, df_host *host);

/* For a reader with a pacer of its own, which the host keeps in step with those of others. */

void df_pacer_open_alone(df_pacer *pacer, const df_job_plan *job, const df_stage_plan *stage);
bool df_pacer_has_caught_up(df_pacer *pacer, const df_stage_plan *source);
/* The wave that the job has come to, and the least that the other readers of its pack have reported. */
void df_pacer_hear(df_pacer *pacer, uint32_t wave, int64_t slowest);
/* What the source last reported. */
int64_t df_pacer_pace(df_pacer *pacer, const df_stage_plan *source);
