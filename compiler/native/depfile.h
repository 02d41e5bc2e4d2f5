/* The files that a build reads, as rules that Make and Ninja understand. */
#pragma once

#include "compiler/native/c_program.h"

/* Writes to `path` that `output` is made of the pipeline, its imports, the C of its `extern fn`s and their headers. */
bool depfile_save(df_arena *arena, const Graph *graph, const CProgram *program, const char *output, const char *path,
                  df_status *status);
