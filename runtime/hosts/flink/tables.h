/* The passes that fill lookup tables. Each process runs them for itself, before its first instance opens, a little at a
 * time so that Flink can cancel them. */
#pragma once

#include "runtime/engine/execution.h"
#include "runtime/hosts/flink/guard.h"
#include "runtime/hosts/flink/local_scheduler.h"

/* Zeroed at first. */
typedef struct df_flink_tables {
    df_execution *execution; /* While a pass is open. */
    df_local_scheduler scheduler;
    uint32_t pass;
    bool *has_finished; /* For each task. */
    bool is_in_call;    /* Still true if the last one escaped from its guard. */
    df_status failure;
} df_flink_tables;

/* True if there is more to do. Once it has failed, it fails for every caller. */
bool df_flink_tables_load(df_flink_tables *tables, df_execution *execution, df_guard *guard);
void df_flink_tables_close(df_flink_tables *tables);
