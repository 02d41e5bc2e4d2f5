/* From a pipeline's path to a graph that an engine can run, for `build`, `run` and `verify`. */
#pragma once

#include "compiler/cli/options.h"
#include "compiler/engines/engine.h"

/* Both print the findings and return the exit status. */
int job_load(df_arena *arena, const char *path, Words allowed, const Graph **graph);
int job_check_engine(df_arena *arena, const Graph *graph, const Engine *engine);
