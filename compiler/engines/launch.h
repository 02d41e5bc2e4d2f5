/* A job's command line, read as the built job would read it, for what must know the params before anything runs. */
#pragma once

#include "compiler/base/words.h"
#include "compiler/graph/fold.h"
#include "runtime/launch/flags.h"

typedef struct Launch {
    df_program program;
    df_job_flags flags;
    Folder *folder; /* Knows the params, unless the flags are a question. */
} Launch;

/* Fails as the job would: for a bad flag or param, a constant that faults or an argument out of range. Without
 * `reads_environment`, a param must be given even if its default is an `env`. */
bool launch_read(df_arena *arena, const Graph *graph, Words arguments, bool reads_environment, Launch *launch,
                 df_status *status);

/* NULL if the argument is absent, null or cannot be computed here. */
const char *launch_text(df_arena *arena, const Launch *launch, const Builtin *call, const char *name);