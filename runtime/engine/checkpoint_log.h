/* How the latest checkpoints went. The coordinator's lock guards it. A zeroed one is ready. */
#pragma once

#include "runtime/engine/capture.h"

enum { DF_LOGGED_CHECKPOINTS = 30 };

/* Times are in microseconds. */
typedef struct df_checkpoint_record {
    uint64_t number;
    bool has_failed;
    int64_t ended_at, duration, alignment;
    uint64_t bytes;
} df_checkpoint_record;

typedef struct df_checkpoint_log {
    uint64_t completed_count, failed_count;
    df_checkpoint_record last_completed;
    df_checkpoint_record latest[DF_LOGGED_CHECKPOINTS]; /* The newest first. Number 0 is no checkpoint. */
} df_checkpoint_log;

/* Tasks may still be filling a capture that has failed. */
void df_checkpoint_log_add(df_checkpoint_log *log, const df_capture *capture, bool has_failed, int64_t now);
