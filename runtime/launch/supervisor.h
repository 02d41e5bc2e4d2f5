/* `--restarts`: a process that runs the job as its child, and starts it again when that may help. */
#pragma once

#include <dflow/status.h>

#include "runtime/base/log.h"

/* Forks, so it is called before any thread is started. In each child it returns true, having started the heartbeat and
 * set how many came before it. In the supervisor it returns false when the job is over, with the status to exit with.
 */
bool df_supervise(int64_t restarts, int64_t heartbeat_timeout, df_log *log, int64_t *restart_count, int *exit_status);
