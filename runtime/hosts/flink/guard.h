/* The process is Flink's, and may be running other jobs. So what would end a native job, such as running out of memory,
 * only fails the call that meets it. */
#pragma once

#include <dflow/status.h>

typedef struct df_guard {
    df_status *status;
    const char *place; /* "FILE.dflow:LINE" to blame. The work may move it on. */
} df_guard;

/* Guards do not nest. What the work had allocated for itself alone is lost if it fails this way. */
void df_run_guarded(df_guard *guard, void (*work)(void *context), void *context);
