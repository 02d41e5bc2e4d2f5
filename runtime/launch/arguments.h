/* The command line of a built job: its flags and its params. */
#pragma once

#include "runtime/launch/flags.h"

/* Sets the program's params, with their text in `arena`. After a question, nothing else is looked at. */
bool df_read_arguments(const df_program *program, int argc, char **argv, df_arena *arena, df_job_flags *flags,
                       df_status *status);
