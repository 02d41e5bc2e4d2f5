/* Watches one run of a native job. A thread of its own samples the job four times a second, tells the journal what it
 * finds and draws the status line. The job never waits for it, nor for anyone who asks over HTTP. */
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
