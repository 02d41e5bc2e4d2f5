/* The flags of a built job. */
#pragma once

#include <dflow/job.h>

/* What is not given is zero or NULL, but for the lengths of time, which are then below 0. */
typedef struct df_job_flags {
    int64_t parallelism;
    bool quiet, help, version, unaligned;
    const char *checkpoints, *guarantee, *state, *state_directory, *from, *http, *log_format;
    int64_t checkpoint_every, min_pause, checkpoint_timeout, heartbeat_timeout;
    int64_t kept_checkpoints, state_memory, restarts;
    df_list dropped_state; /* Of const char *. */
} df_job_flags;

#define DF_NO_FLAGS \
    ((df_job_flags){.checkpoint_every = -1, .min_pause = -1, .checkpoint_timeout = -1, .heartbeat_timeout = -1})

/* Then the job is to answer, and not to run. */
static inline bool df_is_question(const df_job_flags *flags) { return flags->help || flags->version; }

typedef enum df_flag_kind {
    DF_FLAG_SWITCH,
    DF_FLAG_TEXT,
    DF_FLAG_TEXTS,
    DF_FLAG_CHOICE, /* Its `value` lists them, with `|` between. */
    DF_FLAG_NUMBER,
    DF_FLAG_DURATION,
} df_flag_kind;

typedef struct df_flag {
    const char *name, *value, *help;
    df_flag_kind kind;
    size_t offset;
    int64_t least, most;
    const char *letter;
} df_flag;

/* Ends in one without a name. */
extern const df_flag df_known_flags[];

bool df_logs_as_json(const df_job_flags *flags);
/* The first of those given that only a native job can follow, or NULL. */
const char *df_native_only_flag(const df_job_flags *flags);

/* `value` is NULL for a switch. */
bool df_set_flag(df_job_flags *flags, const df_flag *flag, const char *value, df_arena *arena, df_status *status);
