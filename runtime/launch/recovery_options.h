/* The settings for checkpoints and state: the flags, or else `job { }`, or else the defaults. */
#pragma once

#include "runtime/engine/recovery/recovery.h"
#include "runtime/launch/flags.h"

/* They live in the arena. */
bool df_choose_recovery_options(const df_program *program, const df_job_plan *job, const df_job_flags *flags,
                                df_arena *arena, df_recovery_options *options, df_status *status);
