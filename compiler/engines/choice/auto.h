/* `--engine auto`. */
#pragma once

#include "compiler/engines/engine.h"

/* Tries each engine whose rule holds, and says why. If none of them does the job, `*is_left_to_native` is set, and the
 * caller is to run it natively. */
bool run_automatically(const EngineRun *run, bool *is_left_to_native, df_status *status);
