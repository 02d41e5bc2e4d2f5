/* The command line of a built job: its flags and its params. */
#pragma once

#include <dflow/job.h>

typedef struct df_job_flags {
    int64_t parallelism; /* 0 if it is not given. */
    bool quiet, help;
} df_job_flags;

/* Sets the program's params, with their text in `arena`. With `--help`, nothing else is looked at. */
bool df_read_arguments(const df_program *program, int argc, char **argv, df_arena *arena, df_job_flags *flags,
                       df_status *status);

void df_write_help(df_buffer *text, const df_program *program, const char *command);
