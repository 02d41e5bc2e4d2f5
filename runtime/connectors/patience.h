/* How long a connector bears an outage, and what it says meanwhile. */
#pragma once

#include <dflow/status.h>

#include "runtime/base/clock.h"
#include "runtime/base/log.h"

/* A run of failures, from the first try of something until it succeeds. */
typedef struct df_outage {
    int64_t since;
    bool has_warned;
} df_outage;

static inline df_outage df_outage_from_now(void) { return (df_outage){.since = df_steady_clock()}; }

/* After a failed try. Warns once the outage is worth mentioning, and fails with DF_OUTSIDE once it has lasted for
 * `patience`. The format says what could not be done, as in "write the topic %s at %s". */
DF_PRINTF(6)
bool df_outage_bear(df_outage *outage, int64_t patience, df_log *log, const char *cause, df_status *status,
                    const char *format, ...);

/* Sleeps before the next try: the longer the outage, the longer, up to a second. */
void df_outage_pause(const df_outage *outage);

/* Fails if the job has been told to stop. While a job starts, nothing else looks for signals. */
bool df_check_signals(df_status *status);
