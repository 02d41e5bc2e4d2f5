/* From a pipeline's path to the C of its job, for `build` and `run`. */
#pragma once

#include "compiler/cli/options.h"
#include "compiler/native/c_program.h"

typedef struct JobProgram {
    const Graph *graph;
    CProgram c;
} JobProgram;

/* Prints the findings and returns the exit status. If that is 0, `job` is set. */
int job_program_load(df_arena *arena, const char *path, Words allowed, JobProgram *job);
