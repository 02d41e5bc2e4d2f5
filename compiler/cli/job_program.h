/* From a pipeline's path to a graph that an engine can run, for `build`, `run` and `verify`. */
#pragma once

#include "compiler/cli/options.h"
#include "compiler/engines/engine.h"

/* These print the findings and return the exit status. */
int job_load(df_arena *arena, const char *path, Words allowed, const Graph **graph);
/* `operands` are the path, the params and the job's flags. */
int job_load_run(df_arena *arena, const char *command, Words operands, Words allowed, EngineRun *run);
int job_check_engine(df_arena *arena, const Graph *graph, const Engine *engine);
