/* All that a native job says on standard error, as text or as a JSON object on each line. Any thread may call in. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/status.h>

#include "runtime/base/log.h"

typedef struct df_journal_entry {
    df_level level;
    const char *event, *message;
    const char *fields; /* More members for JSON, each after a comma. May be NULL. */
    bool is_vital;      /* Even a quiet journal tells it. */
} df_journal_entry;

/* Before any thread is started. Only one that is neither has a status line. */
void df_journal_open(bool is_json, bool is_quiet);

/* Appends the entry as it would be told, which for a notice in a quiet journal is nothing. */
void df_journal_format(df_buffer *text, df_journal_entry entry);
void df_journal_tell(df_journal_entry entry);
/* A df_log. */
void df_journal_say(df_level level, const char *message);
/* Why the job has failed or stopped. */
void df_journal_tell_exit(df_code code, const char *message);
