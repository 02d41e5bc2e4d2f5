/* Making the tasks of one pass, with their coordinator and the channels between them. */
#pragma once

#include "runtime/engine/execution.h"

/* Whatever it returns, `df_execution_close_pass` undoes it. */
bool df_wire_pass(df_execution *execution, uint32_t pass, df_scheduler *scheduler, df_status *status);
