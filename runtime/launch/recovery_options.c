#include "runtime/launch/recovery_options.h"

#include <string.h>

#include <dflow/any.h>
#include <dflow/time.h>

#include "runtime/base/checksum.h"

enum { KEPT_CHECKPOINTS = 3, STATE_MEGABYTES = 512 };

static const char *text_of(const char *flag, df_settings job, const char *name, df_arena *arena) {
    const df_str *setting = DF_SETTING(job, name, DF_STRING, df_str);
    return flag || !setting ? flag : df_arena_text(arena, setting->data, setting->size);
}

static int64_t duration_of(int64_t flag, df_settings job, const char *name, int64_t otherwise) {
    const int64_t *setting = DF_SETTING(job, name, DF_DURATION, int64_t);
    return flag >= 0 ? flag : setting ? *setting : otherwise;
}

static int64_t number_of(int64_t flag, df_settings job, const char *name, int64_t otherwise) {
    const int64_t *setting = DF_SETTING(job, name, DF_INT, int64_t);
    return flag ? flag : setting ? *setting : otherwise;
}

static bool is(const char *text, const char *wanted) { return text && strcmp(text, wanted) == 0; }

/* A param that may be a secret leaves no trace. */
static df_list fingerprint_params(const df_program *program, df_arena *arena) {
    df_list params = {0};
    df_buffer bytes = {0};
    for (const df_param *param = program->params; param != program->params + program->param_count; param++) {
        if (param->environment || param->is_secret) continue;
        bytes.size = 0;
        df_any_put(&bytes, param->type, param->value);
        *DF_ADD(arena, &params, df_stored_param) =
            (df_stored_param){df_str_from_text(arena, param->name), df_checksum(0, bytes.data, bytes.size)};
    }
    df_buffer_free(&bytes);
    return params;
}

static df_list dropped_ids(const df_job_flags *flags, df_arena *arena) {
    df_list ids = {0};
    for (int64_t i = 0; i < flags->dropped_state.count; i++)
        *DF_ADD(arena, &ids, df_str) = df_str_from_text(arena, ((const char *const *)flags->dropped_state.items)[i]);
    return ids;
}

/* What `job { }` demands has been judged by `dflow check`, which lets the user allow it. */
static bool check_demand(const df_job_plan *job, const df_job_flags *flags, const df_recovery_options *options,
                         df_status *status) {
    if (!options->place && (flags->guarantee || flags->unaligned))
        return df_fail(status, DF_BAD_USAGE,
                       "`%s` needs somewhere to keep checkpoints\n  hint: add `--checkpoints DIR`",
                       flags->guarantee ? "--guarantee" : "--unaligned");
    if (is(flags->guarantee, "exactly-once") && job->weakness)
        return df_fail(status, DF_BAD_USAGE, "the job cannot be exactly-once: %s", job->weakness);
    return true;
}

bool df_choose_recovery_options(const df_program *program, const df_job_plan *job, const df_job_flags *flags,
                                df_arena *arena, df_recovery_options *options, df_status *status) {
    df_settings settings = job->settings;
    const bool *unaligned = DF_SETTING(settings, "unaligned", DF_BOOL, bool);
    bool is_at_least_once = is(text_of(flags->guarantee, settings, "guarantee", arena), "at-least-once");
    /* Unaligned barriers hold nothing up, which is all that at-least-once is for. */
    df_barrier_mode mode = flags->unaligned || (unaligned && *unaligned) ? DF_UNALIGNED
                           : is_at_least_once                            ? DF_AT_LEAST_ONCE
                                                                         : DF_ALIGNED;
    int64_t every = duration_of(flags->checkpoint_every, settings, "checkpointEvery", 10 * DF_SECOND);
    *options = (df_recovery_options){
        .place = text_of(flags->checkpoints, settings, "checkpoints", arena),
        .from = flags->from,
        .policy = {mode, every, duration_of(flags->min_pause, settings, "minPause", every / 10),
                   .timeout = duration_of(flags->checkpoint_timeout, settings, "checkpointTimeout", 10 * DF_MINUTE)},
        .is_at_least_once = is_at_least_once,
        .kept_count = number_of(flags->kept_checkpoints, settings, "keepCheckpoints", KEPT_CHECKPOINTS),
        .dropped = dropped_ids(flags, arena),
        .params = program->param_count ? fingerprint_params(program, arena) : (df_list){0},
        .is_on_disk = is(text_of(flags->state, settings, "state", arena), "rocksdb"),
        .memory_budget = (size_t)number_of(flags->state_memory, settings, "stateMemory", STATE_MEGABYTES) << 20,
        .state_folder = text_of(flags->state_directory, settings, "stateDirectory", arena),
    };
    return check_demand(job, flags, options, status);
}
