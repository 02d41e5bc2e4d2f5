/* A checkpoint in memory, between its barrier and its manifest. */
#pragma once

#include <dflow/snapshot.h>
#include <dflow/windows.h>

typedef struct df_task_capture {
    bool is_taken;
    df_snapshot snapshot;
    int64_t watermark, greatest_watermark;
    int64_t alignment;  /* How long it waited from its first barrier to its last. */
    df_late_rows *late; /* By slot: all that the task has counted in this run. */
    df_buffer in_flight;
} df_task_capture;

typedef enum df_occasion {
    DF_ON_SCHEDULE,
    DF_BEFORE_STOP, /* Sources read nothing after it. */
    DF_AT_END,
} df_occasion;

typedef struct df_capture {
    uint64_t number;
    df_occasion occasion;
    int64_t begun_at;
    bool is_unaligned;
    bool is_abandoned; /* It took too long. Its barrier goes on, but it is not stored. */
    df_status failure; /* Of the snapshot of a task that had finished. */
    size_t task_count;
    df_task_capture tasks[];
} df_capture;

df_capture *df_capture_new(size_t task_count, size_t late_count);
/* Makes it ready for another checkpoint. Its buffers stay, since fresh memory costs more than filling it. */
void df_capture_clear(df_capture *capture);
/* Takes NULL too. */
void df_capture_free(df_capture *capture);
