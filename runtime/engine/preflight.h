/* What can be wrong with a job once its params are known, and is better found before it touches anything. */
#pragma once

#include <dflow/job.h>

/* `checkpoints` is where they are kept, or NULL. */
bool df_preflight(const df_job_plan *job, const char *checkpoints, df_status *status);
