/* Making the tasks of one pass, with their coordinator and the channels between them. */
#pragma once

#include "runtime/engine/execution.h"

/* Whatever it returns, `df_execution_close_pass` undoes it. */
bool df_wire_pass(df_execution *execution, uint32_t pass, df_scheduler *scheduler, df_status *status);

/* Whether it needs barriers even if no checkpoints are kept. */
bool df_stage_commits_as_it_goes(const df_stage_plan *stage);
