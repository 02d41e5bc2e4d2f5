/* Why something failed, in words for the user. The codes are the exit statuses of a job. */
#pragma once

#include <dflow/base.h>

typedef enum df_code {
    DF_OK = 0,
    DF_BAD_DATA = 1, /* The pipeline or its data is at fault. */
    DF_BAD_USAGE = 2,
    DF_OUTSIDE = 3, /* Something outside failed, which is worth a retry. */
    DF_INTERRUPTED = 130,
    DF_OUTPUT_CLOSED = 141, /* Nobody reads standard output any more. A job reports it as 0 or DF_OUTSIDE. */
    DF_TERMINATED = 143,
} df_code;

/* A zeroed status is DF_OK. */
typedef struct df_status {
    df_code code;
    char *message; /* Names the place and the cause. No "error:" before it and no line end after. */
} df_status;

/* Keeps the first cause only. Returns false, so that a function can end with `return df_fail(...)`. */
DF_COLD DF_PRINTF(3) bool df_fail(df_status *status, df_code code, const char *format, ...);
/* The same, with the failure that `cause` holds. */
DF_COLD bool df_fail_with(df_status *status, const df_status *cause);
void df_status_clear(df_status *status);
