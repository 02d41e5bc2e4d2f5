/* The checkpoint that a run starts from, for `df_recovery_open`. */
#pragma once

#include "runtime/engine/recovery/recovery.h"

enum { DF_NO_ORIGIN = -1 };

/* Opens the one that `--from` names, or else the newest if there is any. */
bool df_choose_start(df_recovery *recovery, df_status *status);
/* Refuses one whose state the job cannot take, naming all that stands in the way. */
bool df_check_start_fits(df_recovery *recovery, df_status *status);

/* Its path, for messages. */
const char *df_start_name(df_recovery *recovery);
