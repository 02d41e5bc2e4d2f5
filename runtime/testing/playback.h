/* Runs a test's job on what the test gives it. Rows wait until the test looks at a result or moves time, so that the
 * right side of a lookup can be read first; apart from that, each `given` is run to its end before the next. */
#pragma once

#include "runtime/hosts/sim/stepper.h"
#include "runtime/testing/feed.h"

typedef struct df_given {
    int64_t port;
    df_list items;
    bool is_raw;           /* The items are lines. */
    const df_type *change; /* If the items are a table's `{ op, row }`, their type. */
} df_given;

typedef struct df_playback {
    const df_job_plan *given_job;
    df_job_plan job; /* The same, with its sources connected to the feeds. */
    df_stage_plan *stages;
    df_feed *feeds;    /* By stage. A source that is read in two passes has two. */
    df_buffer waiting; /* Of df_given. */
    df_stepper stepper;
    bool has_started;
    df_status *status;
} df_playback;

void df_playback_open(df_playback *playback, const df_job_plan *job, df_arena *arena, df_status *status);
/* Gives the job's warnings. */
void df_playback_close(df_playback *playback, df_log *log);

bool df_has_port(df_settings settings, int64_t port);

/* Before the job starts: whether an unreadable record of that source goes to `rejected`. */
void df_playback_set_rejection(df_playback *playback, int64_t port, bool keeps_unreadable);
/* The items last as long as the test. */
void df_playback_give(df_playback *playback, df_given given);

/* Each runs all that has been given, and is false if the job failed. Only a job of one pass can do the first three. */
bool df_playback_settle(df_playback *playback);
bool df_playback_advance(df_playback *playback, int64_t time);
bool df_playback_restart(df_playback *playback);
bool df_playback_finish(df_playback *playback);
