/* The splits of one source: finding and opening them, and choosing which to read. The sequencer's lock guards it. */
#pragma once

#include "runtime/engine/sources/ranking.h"

typedef struct df_split_set {
    const df_stage_plan *source;
    df_splits *names;
    size_t chunk_bytes;
    df_share share;
    bool is_kept;
    df_arena arena;
    df_buffer all, open; /* Of df_split *. The first is in the order of their numbers. */
    df_ranking ranking;
    size_t first_unopened;
    void *watch;             /* The connector's, if more splits may come. */
    int64_t next_look;       /* For those. */
    bool is_bystander;       /* The first reader does all the watching and reading. */
    int64_t *least_restored; /* For each branch: the least watermark of the readers whose state it has been given. */
} df_split_set;

bool df_split_set_open(df_split_set *set, const df_sequencer_setup *setup, df_status *status);
void df_split_set_close(df_split_set *set);

static inline size_t df_split_count(const df_buffer *list) { return list->size / sizeof(df_split *); }
static inline df_split *df_split_at(const df_buffer *list, size_t index) { return ((df_split **)list->data)[index]; }

/* NULL after a failure. */
df_split *df_split_set_add(df_split_set *set, df_found_split found, df_status *status);
df_split_request df_split_set_request(const df_split_set *set, const df_split *split);
/* Looks for new splits, if it is time to. */
bool df_split_set_discover(df_split_set *set, int64_t now, df_status *status);
/* The next that has not been opened and has not ended, or NULL. */
df_split *df_split_set_unopened(df_split_set *set);
bool df_split_set_is_fully_claimed(df_split_set *set);

/* The split to try next, or NULL. It may have to be opened. */
df_split *df_split_set_choose(df_split_set *set, df_search search);
bool df_split_set_open_split(df_split_set *set, df_split *split, df_status *status);
void df_split_set_close_split(df_split_set *set, df_split *split);

/* When there may next be something to do without any descriptor saying so, or DF_END_OF_TIME. */
int64_t df_split_set_next_alarm(const df_split_set *set, int64_t now);
