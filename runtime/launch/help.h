/* What a built job says of itself. */
#pragma once

#include "runtime/launch/flags.h"

/* What `--help` or `--version` asks for. */
void df_write_answer(df_buffer *text, const df_program *program, const df_job_flags *flags, const char *command);
/* A line for each flag. */
void df_write_flags(df_buffer *text);
