/* Binaries that were built before, each named by a hash of all that went into it. An entry appears whole and never
 * changes, so any number of processes may share a cache without locks. */
#pragma once

#include "compiler/native/c_program.h"

/* The path of the program's binary, which is built if need be. It stays there long enough to be started. */
const char *cached_binary(df_arena *arena, const CProgram *program, df_status *status);
/* Where to keep anything else that is made from those files alone. It may not be there, or not any more. */
const char *cache_path(df_arena *arena, const char *stem, Words inputs, df_status *status);
