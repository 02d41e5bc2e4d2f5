/* Private folders to work in. */
#pragma once

#include <dflow/arena.h>
#include <dflow/status.h>

/* An empty one with `purpose` in its name, or NULL. */
const char *scratch_make(df_arena *arena, const char *purpose, df_status *status);
/* With all that is in it. */
void scratch_remove(const char *scratch);
