/* Watches one run of a native job. One thread samples the job four times a second. Another tells the journal what was
 * found and draws the status line, so sampling goes on when standard error is stuck. The job never waits for anyone who
 * asks over HTTP. */
#pragma once

#include "runtime/hosts/threads/threads.h"
#include "runtime/monitor/listener.h"
#include "runtime/monitor/sample.h"

typedef struct df_monitor df_monitor;

/* `listener` is NULL without `--http`. NULL after a failure. */
df_monitor *df_monitor_start(df_job_facts job, const df_listener *listener, df_status *status);
df_observer *df_monitor_observer(df_monitor *monitor);
/* Gives the summary, unless the job has failed or nobody reads its rows any more, and frees the monitor. */
void df_monitor_stop(df_monitor *monitor, df_code outcome);
