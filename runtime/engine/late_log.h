/* The job's counts of the late rows that no `late` takes. Any thread may call in. */
#pragma once

#include <pthread.h>

#include "runtime/base/log.h"
#include "runtime/engine/splits.h"

typedef struct df_late_log {
    const df_job_plan *job;
    pthread_mutex_t lock;
    df_late_rows *totals;
    uint64_t *warned_counts;
} df_late_log;

void df_late_log_open(df_late_log *log, const df_job_plan *job);
void df_late_log_close(df_late_log *log);

/* Moves an instance's counts, one for each slot, to the totals. */
void df_late_log_take(df_late_log *log, df_late_rows *counts);
uint64_t df_late_log_count(df_late_log *log, uint32_t slot);
/* Warns of each total that has grown since it was last warned of. False if none has. */
bool df_late_log_warn(df_late_log *log, df_splits *splits, df_log *output);
