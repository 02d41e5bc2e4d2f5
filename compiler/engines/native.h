/* The native engine's own steps, which other engines build on. */
#pragma once

#include "compiler/engines/engine.h"
#include "compiler/native/c_program.h"

/* The C of the graph's job, with its `main`. */
bool native_program(df_arena *arena, const Graph *graph, CProgram *program, df_status *status);
/* The path of its binary in the cache, or NULL. */
const char *native_binary(df_arena *arena, const Graph *graph, df_status *status);
