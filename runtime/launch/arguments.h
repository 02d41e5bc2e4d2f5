/* The command line of a built job: its flags and its params. */
#pragma once

#include "runtime/launch/flags.h"

/* Sets the program's params, with their text in `arena`. With `--help`, nothing else is looked at. */
bool df_read_arguments(const df_program *program, int argc, char **argv, df_arena *arena, df_job_flags *flags,
                       df_status *status);

void df_write_help(df_buffer *text, const df_program *program, const char *command);
