/* Checkpoints, one at a time: it has the sources inject a barrier, waits until each task has taken its snapshot or
 * finished, and then has them commit. Any thread may call in. */
#pragma once

#include <pthread.h>

#include "runtime/engine/task.h"

/* Where snapshots go and come from. A source's split positions are filed as its group 0. */
typedef struct df_state_store {
    /* What to start from; empty where there is nothing. */
    df_cursor (*load)(struct df_state_store *store, const df_stage_plan *stage, uint32_t group);
    /* One call at a time. */
    void (*save)(struct df_state_store *store, uint64_t checkpoint, const df_stage_plan *stage, uint32_t group,
                 df_cursor state);
    /* All of the checkpoint has been saved. */
    void (*complete)(struct df_state_store *store, uint64_t checkpoint);
} df_state_store;

typedef struct df_coordinator {
    df_state_store *store; /* NULL for a job that keeps no state between runs. */
    df_task *tasks;
    size_t task_count;

    pthread_mutex_t lock, store_lock;
    struct df_task_progress *progress;
    size_t awaited_count;
    _Atomic uint64_t begun, completed;
} df_coordinator;

void df_coordinator_init(df_coordinator *coordinator, df_state_store *store, df_task *tasks, size_t task_count);
void df_coordinator_free(df_coordinator *coordinator);

/* Needs a store. False while another checkpoint is in progress, or when all tasks have finished. */
bool df_coordinator_begin(df_coordinator *coordinator);
/* Checkpoints are numbered from 1. */
static inline uint64_t df_coordinator_in_progress(df_coordinator *coordinator) { return coordinator->begun; }
static inline uint64_t df_coordinator_completed(df_coordinator *coordinator) { return coordinator->completed; }

df_cursor df_coordinator_load(df_coordinator *coordinator, const df_stage_plan *stage, uint32_t group);
void df_coordinator_save(df_coordinator *coordinator, uint64_t checkpoint, const df_stage_plan *stage, uint32_t group,
                         const df_buffer *state);
void df_coordinator_on_snapshot(df_coordinator *coordinator, const df_task *task);
void df_coordinator_on_finish(df_coordinator *coordinator, const df_task *task);
