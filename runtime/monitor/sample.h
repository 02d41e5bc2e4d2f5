/* A job at one moment. It is plain data, and all that a monitor shows or says is worked out from one or two of these.
 * Times are in microseconds, and counts are of this run. */
#pragma once

#include <dflow/job.h>

#include "runtime/engine/checkpoint_log.h"

/* What stays the same through a run. */
typedef struct df_job_facts {
    const df_job_plan *plan;
    const char *file;
    int64_t started_at, restart_count;
} df_job_facts;

/* Where a source stands in event time. */
typedef struct df_source_time {
    bool counts;         /* It has a lag, and has neither ended nor fallen idle. The rest means nothing otherwise. */
    const char *slowest; /* The split that is furthest behind, or NULL if it has none. */
    uint32_t tied_count; /* The other splits that are as far behind. */
    int64_t watermark, quiet_for; /* Of that split. */
    int64_t idle;                 /* The `idle` of its `eventTime`, or 0. */
} df_source_time;

/* Of the rows that have lately come to a keyed stage. */
typedef struct df_key_share {
    const char *commonest; /* As JSON, cut short. NULL if too few rows came to tell. */
    double share;
    uint32_t key_count; /* How many keys were seen. */
} df_key_share;

typedef struct df_stage_sample {
    uint32_t instance_count; /* 0 until its pass starts. */
    bool is_running;
    uint64_t rows_in, rows_out, rejected_count, state_bytes;
    int64_t busy, blocked;  /* Summed over its instances. */
    int64_t *instance_busy; /* While it is running. */
    int64_t watermark;
    int64_t greatest; /* Of a source: the furthest watermark of any of its splits. */
    df_source_time time;
    df_key_share keys;
    /* Of a source in a bounded job. */
    uint64_t input_bytes; /* 0 if that is not known. */
    double share_read;
} df_stage_sample;

typedef struct df_partition_lag {
    uint32_t stage;
    const char *topic;
    int32_t partition;
    uint64_t lag;
} df_partition_lag;

typedef enum df_phase { DF_STARTING, DF_RUNNING, DF_FINISHING } df_phase;

typedef struct df_sample {
    int64_t at, clock; /* By the steady clock, and since 1970. */
    df_phase phase;
    uint32_t thread_count;
    df_stage_sample *stages;
    uint64_t *edge_rows, *late_counts;
    df_partition_lag *lags;
    size_t lag_count;
    bool keeps_checkpoints;
    df_checkpoint_log checkpoints;
} df_sample;

typedef struct df_totals {
    uint64_t read, written, late, rejected;
} df_totals;

const char *df_phase_name(df_phase phase);

/* Of a job that has yet to start. It lives in the arena. */
df_sample df_blank_sample(const df_job_plan *job, df_arena *arena);

df_totals df_sample_totals(const df_job_plan *job, const df_sample *sample);
/* How much of the input has been read, up to 1; or 0 if that is not known. */
double df_sample_progress(const df_job_plan *job, const df_sample *sample);
/* At the pace between the two. Below 0 if that is not known. */
int64_t df_time_left(const df_job_plan *job, const df_sample *before, const df_sample *after);
/* By the second, for a count that has grown so much between the two. */
double df_rate(const df_sample *before, const df_sample *after, uint64_t growth);
/* The share of their time that a stage's instances were busy, or blocked, between the two. */
double df_busy_share(const df_sample *before, const df_sample *after, uint32_t stage);
double df_blocked_share(const df_sample *before, const df_sample *after, uint32_t stage);

static inline bool df_is_source(const df_stage_plan *stage) { return stage->calls == &df_source_stage; }
static inline bool df_is_sink(const df_stage_plan *stage) { return stage->calls == &df_sink_stage; }
static inline bool df_is_a_time(int64_t watermark) { return watermark > -DF_TIME_LIMIT && watermark < DF_TIME_LIMIT; }
