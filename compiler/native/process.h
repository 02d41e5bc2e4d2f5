/* Other programs, started without a shell. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/status.h>

#include "compiler/base/words.h"

/* Where PATH has the program `name`, or NULL. */
const char *process_find(df_arena *arena, const char *name);

typedef struct Process {
    Words command;
    df_buffer *output;     /* Gains its standard output. If NULL, that goes to our standard error. */
    df_buffer *errors;     /* Gains its standard error, if not NULL. */
    bool is_in_foreground; /* It has our standard input and, unless `output` is set, output. Others have no input. */
    int exit_status;       /* Afterwards. */
    int signal;            /* That ended it, or 0. */
} Process;

/* Waits for its end. False if it could not start, or if we were told to stop meanwhile. */
bool process_run(df_arena *arena, Process *process, df_status *status);
static inline bool process_succeeded(const Process *process) { return !process->exit_status && !process->signal; }

/* Between these two, SIGINT and SIGTERM do not end this process. They end the one being run and fail `process_run`,
 * so that the caller can clear up. They may nest. */
void process_defer_stop(void);
/* False if one arrived. */
bool process_allow_stop(df_status *status);
