/* The splits of all of a job's sources, listed once at launch and numbered in order of name. */
#pragma once

#include "runtime/connectors/connector.h"

typedef struct df_split_name {
    const char *name, *shown_name;
    const df_stage_plan *source;
    void *shared; /* The same for all the splits of one name. */
} df_split_name;

typedef struct df_splits {
    df_split_name *items;
    uint32_t count;
} df_splits;

bool df_splits_list(df_splits *splits, df_arena *arena, const df_job_plan *job, df_status *status);
void df_splits_close(df_splits *splits);

/* "FILE:LINE" */
const char *df_splits_describe(const df_splits *splits, df_arena *arena, df_place line);
