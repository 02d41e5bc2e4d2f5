/* The .dflow files under a folder. */
#pragma once

#include <dflow/status.h>

#include "compiler/base/words.h"

/* Adds them in order of name, and passes over what is hidden. What cannot be read fails `status`, and it goes on. */
void find_sources(df_arena *arena, const char *folder, Words *files, df_status *status);
