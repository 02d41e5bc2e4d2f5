/* The splits of all of a job's sources. Those that are there at launch are numbered in order of name, and later ones
 * follow as they are found. Any thread may call in. */
#pragma once

#include <pthread.h>

#include "runtime/connectors/connector.h"

typedef struct df_split_name {
    uint32_t id;
    const char *name, *shown_name;
    const df_stage_plan *source;
    void *handle; /* For the connector: from `share`, or from `discover`. */
} df_split_name;

typedef struct df_splits {
    df_split_name *listed;
    uint32_t listed_count;
    pthread_mutex_t lock;
    df_arena arena;
    df_buffer discovered; /* Of df_split_name *. */
    uint32_t skipped_ids; /* Between the listed and the discovered. */
    bool is_view;
} df_splits;

/* `saved` is NULL, or what `df_splits_save` wrote in another process: all must number the same splits alike. */
bool df_splits_list(df_splits *splits, const df_job_plan *job, df_cursor *saved, df_status *status);
void df_splits_save(const df_splits *splits, const df_job_plan *job, df_buffer *saved);
/* For a reader that discovers splits by itself. It has the listed ones of `whole`, and numbers the rest in a range that
 * is its source's own. */
void df_splits_open_view(df_splits *view, const df_splits *whole, const df_job_plan *job, uint32_t source);
void df_splits_close(df_splits *splits);

/* NULL after a failure. */
const df_split_name *df_splits_add(df_splits *splits, const df_stage_plan *source, df_found_split found,
                                   df_status *status);

/* Whether the source has one split, and will have no other. */
bool df_splits_has_one(const df_splits *splits, const df_stage_plan *source);

/* "FILE:LINE", a partition and an offset, or an index in a list or sequence. */
const char *df_splits_describe(df_splits *splits, df_arena *arena, df_place line);
