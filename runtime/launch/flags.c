#include "runtime/launch/flags.h"

#include <inttypes.h>
#include <string.h>

#include <dflow/list.h>
#include <dflow/print.h>
#include <dflow/strings.h>

#include "runtime/launch/param_text.h"

#define AT(member) .offset = offsetof(df_job_flags, member)

const df_flag df_known_flags[] = {
    {"--parallelism", "N", "Instances of each stage (default: one for each core)", DF_FLAG_NUMBER, AT(parallelism), 1,
     DF_KEY_GROUPS, "-p"},
    {"--checkpoints", "DIR", "Keep checkpoints there, or under s3://, and resume from the newest", DF_FLAG_TEXT,
     AT(checkpoints)},
    {"--checkpoint-every", "D", "How often to take one, and commit (default: 10s)", DF_FLAG_DURATION,
     AT(checkpoint_every), 1},
    {"--min-pause", "D", "From the end of one to the next (default: a tenth of that)", DF_FLAG_DURATION, AT(min_pause),
     0},
    {"--checkpoint-timeout", "D", "When to abandon one (default: 10m)", DF_FLAG_DURATION, AT(checkpoint_timeout), 1},
    {"--keep-checkpoints", "N", "How many to keep (default: 3)", DF_FLAG_NUMBER, AT(kept_checkpoints), 1, INT32_MAX},
    {"--guarantee", "exactly-once|at-least-once", "What to demand", DF_FLAG_CHOICE, AT(guarantee)},
    {"--unaligned", NULL, "Let barriers overtake queued rows", DF_FLAG_SWITCH, AT(unaligned)},
    {"--from", "CHECKPOINT", "Start from that one in place of the newest", DF_FLAG_TEXT, AT(from)},
    {"--drop-state", "ID", "Start without that state; may be repeated", DF_FLAG_TEXTS, AT(dropped_state)},
    {"--state", "memory|rocksdb", "Where keyed state is kept (default: memory)", DF_FLAG_CHOICE, AT(state)},
    {"--state-memory", "MB", "The memory for all state in RocksDB (default: 512)", DF_FLAG_NUMBER, AT(state_memory), 1,
     INT32_MAX},
    {"--state-directory", "DIR", "Where RocksDB works (default: $TMPDIR)", DF_FLAG_TEXT, AT(state_directory)},
    {"--restarts", "N", "Start again, up to N times, after a crash or exit status 3", DF_FLAG_NUMBER, AT(restarts), 0,
     INT32_MAX},
    {"--heartbeat-timeout", "D", "When a silent job counts as crashed (default: 10s)", DF_FLAG_DURATION,
     AT(heartbeat_timeout), 1},
    {"--http", "ADDR", "Serve metrics and a status page at PORT on loopback, or at HOST:PORT", DF_FLAG_TEXT, AT(http)},
    {"--log-format", "text|json", "How messages go to standard error (default: text)", DF_FLAG_CHOICE, AT(log_format)},
    {"--quiet", NULL, "No progress or summary; warnings stay", DF_FLAG_SWITCH, AT(quiet)},
    {"--version", NULL, "Show the version of dflow that built the job", DF_FLAG_SWITCH, AT(version)},
    {"--help", NULL, "Show this help", DF_FLAG_SWITCH, AT(help), .letter = "-h"},
    {0},
};

bool df_logs_as_json(const df_job_flags *flags) { return flags->log_format && strcmp(flags->log_format, "json") == 0; }

const char *df_native_only_flag(const df_job_flags *flags) {
    return flags->http ? "--http" : df_logs_as_json(flags) ? "--log-format json" : NULL;
}

static bool is_choice(const char *choices, const char *value) {
    for (size_t size; *choices; choices += size + (choices[size] == '|')) {
        size = strcspn(choices, "|");
        if (size == strlen(value) && memcmp(choices, value, size) == 0) return true;
    }
    return false;
}

static bool read_within(const df_flag *flag, df_kind kind, const char *value, int64_t most, df_arena *arena,
                        int64_t *number) {
    return !df_read_param(arena, &(df_type){.kind = kind, .size = sizeof *number}, value, number) &&
           *number >= flag->least && *number <= most;
}

/* NULL if it was read, or what was expected. */
static const char *read_value(const df_flag *flag, const char *value, df_arena *arena, void *place) {
    switch (flag->kind) {
    case DF_FLAG_NUMBER:
        if (read_within(flag, DF_INT, value, flag->most, arena, place)) return NULL;
        if (flag->most == INT32_MAX) return df_arena_printf(arena, "a number from %" PRId64, flag->least);
        return df_arena_printf(arena, "a number from %" PRId64 " to %" PRId64, flag->least, flag->most);
    case DF_FLAG_DURATION:
        if (read_within(flag, DF_DURATION, value, DF_TIME_LIMIT, arena, place)) return NULL;
        return flag->least ? "a duration above 0s, such as 10s" : "a duration, such as 10s";
    case DF_FLAG_TEXTS: place = df_list_push(arena, place, &(df_type){.kind = DF_RECORD, .size = sizeof value}); break;
    default: break;
    }
    *(const char **)place = value;
    if (flag->kind == DF_FLAG_CHOICE) return is_choice(flag->value, value) ? NULL : flag->value;
    return *value ? NULL : "a value";
}

bool df_set_flag(df_job_flags *flags, const df_flag *flag, const char *value, df_arena *arena, df_status *status) {
    void *place = (char *)flags + flag->offset;
    if (flag->kind == DF_FLAG_SWITCH) return *(bool *)place = true;
    const char *expected = read_value(flag, value, arena, place);
    if (!expected) return true;
    char found[DF_EXCERPT_ROOM + 1];
    *df_print_excerpt(found, df_str_from_text(arena, value)) = '\0';
    return df_fail(status, DF_BAD_USAGE, "`%s` takes %s, not %s", flag->name, expected, found);
}
