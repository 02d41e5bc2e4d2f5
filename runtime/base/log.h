/* What a job says while it runs. */
#pragma once

#include <dflow/base.h>

typedef enum df_level { DF_NOTICE, DF_WARNING, DF_ERROR } df_level;

/* Takes one message, with no line end after it. Any thread may call it. */
typedef void df_log(df_level level, const char *message);

/* Does nothing if `log` is NULL. */
DF_PRINTF(3) void df_say(df_log *log, df_level level, const char *format, ...);

/* For code that has no log at hand. A process that has its own puts that here, before it starts any thread. */
extern df_log *df_process_log;

/* What comes before a message as text. */
const char *df_level_prefix(df_level level);

/* A quiet one gives only warnings. */
df_log *df_standard_error_log(bool is_quiet);
