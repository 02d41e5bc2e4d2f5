#pragma once

#include "runtime/hosts/flink/job.h"

/* What Java needs to lay a job out and set it up, as names and values that each end in a zero byte: see Plan.java.
 * Warns of the settings that mean nothing on Flink, and refuses what cannot run there. */
bool df_flink_describe(const df_flink_job *job, df_buffer *text, df_status *status);
