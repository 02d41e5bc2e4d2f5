/* What a stage instance may ask of its host. */
#pragma once

#include <dflow/job.h>

#include "runtime/base/log.h"
#include "runtime/storage/storage.h"

typedef struct df_host {
    const df_job_plan *job;
    struct df_splits *splits;
    struct df_sequencer *sequencer; /* Assigns a source its chunks. NULL for other stages. */
    struct df_disk_site *disk;      /* NULL if state is kept in memory. */
    const char *run_name; /* This task's, unlike that of any other, in any run. NULL if no checkpoints are kept. */
    df_storage *(*open_storage)(const char *place, df_status *status);
    df_log *log;
    bool is_exactly_once;  /* Checkpoints are kept, and the job has not settled for less. */
    bool is_start_chosen;  /* The checkpoint that the job starts from is the one that `--from` names. */
    bool has_other_branch; /* A checkpoint that the job does not go on from may yet be restored. */
    df_buffer *printed;    /* Takes what `print` writes, if standard output is in another process. */

    int64_t (*now)(struct df_host *host);
    /* Has the stage called again soon. Any thread may ask. */
    void (*wake)(struct df_host *host);
    /* The same, once, when the descriptor can be read. */
    void (*wake_when_readable)(struct df_host *host, int descriptor);
    /* The same, once, at this time, in place of any time asked for before. */
    void (*wake_at)(struct df_host *host, int64_t at);
    /* Has `on_clock` called once at this time, in place of any time set before. */
    void (*set_clock)(struct df_host *host, int64_t at);
} df_host;
