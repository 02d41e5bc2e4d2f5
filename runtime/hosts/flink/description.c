#include "runtime/hosts/flink/description.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "runtime/base/files.h"
#include "runtime/connectors/connector.h"
#include "runtime/engine/wiring.h"

enum { MILLISECOND = 1000 };

DF_PRINTF(3) static void put(df_buffer *text, const char *name, const char *format, ...) {
    df_buffer_append(text, name, strlen(name) + 1);
    va_list arguments;
    va_start(arguments, format);
    df_buffer_vprintf(text, format, arguments);
    va_end(arguments);
    df_buffer_append(text, "", 1);
}

static void put_number(df_buffer *text, const char *name, int64_t number) { put(text, name, "%" PRId64, number); }

static bool check_parallelism(const char *place, int64_t parallelism, df_status *status) {
    return parallelism <= DF_KEY_GROUPS ||
           df_fail(status, DF_BAD_USAGE, "%s: a parallelism of %" PRId64 " is above the limit on Flink, which is %d",
                   place, parallelism, DF_KEY_GROUPS);
}

static bool describe_stages(const df_flink_job *job, df_buffer *text, df_status *status) {
    const df_job_plan *plan = job->plan;
    uint32_t last_wave = 0;
    bool commits = false, publishes = false;
    for (uint32_t i = 0; i < plan->stage_count; i++) {
        const df_stage_plan *stage = &plan->stages[i];
        if (!df_flink_runs_stage(job, stage)) continue;
        if (!check_parallelism(stage->place, stage->parallelism, status)) return false;
        bool is_source = stage->calls == &df_source_stage;
        put(text, "stage", "%u %" PRId64 " %d", i, stage->parallelism, is_source);
        put(text, "stage name", "%s (%s)", stage->name, stage->place);
        put(text, "stage id", "%s", stage->id ? stage->id : "");
        if (is_source && stage->source.wave > last_wave) last_wave = stage->source.wave;
        commits |= df_stage_commits_as_it_goes(stage);
        publishes |= stage->calls == &df_sink_stage && stage->sink.connector->commit;
    }
    for (uint32_t i = 0; i < plan->edge_count; i++)
        if (df_flink_runs_stage(job, &plan->stages[plan->edges[i].from]))
            put(text, "edge", "%u %u %u", i, plan->edges[i].from, plan->edges[i].to);
    put_number(text, "publishes", publishes);
    put_number(text, "last wave", last_wave);
    put_number(text, "needs barriers", commits || last_wave);
    return true;
}

static void describe_recovery(const df_flink_job *job, df_buffer *text) {
    const df_recovery_options *options = &job->recovery;
    if (options->place) put(text, "checkpoints", "%s", options->place);
    if (options->from) put(text, "from", "%s", options->from);
    put_number(text, "every", options->policy.every / MILLISECOND);
    put_number(text, "min pause", options->policy.min_pause / MILLISECOND);
    put_number(text, "timeout", options->policy.timeout / MILLISECOND);
    put_number(text, "kept", options->kept_count);
    put_number(text, "drops state", options->dropped.count);
    put_number(text, "restarts", job->flags.restarts);

    df_log *log = job->execution.options.log;
    if (options->policy.mode == DF_UNALIGNED) df_say(log, DF_WARNING, "on Flink, checkpoints are always aligned");
    if (options->is_on_disk) df_say(log, DF_WARNING, "on Flink, state is kept in memory and not in RocksDB");
}

static void describe_standard_input(const df_splits *splits, df_buffer *text) {
    for (const df_split_name *split = splits->listed; split < splits->listed + splits->listed_count; split++)
        if (strcmp(split->name, "-") == 0) put(text, "reads standard input", "%s", split->source->place);
}

bool df_flink_describe(const df_flink_job *job, df_buffer *text, df_status *status) {
    int64_t parallelism = job->flags.parallelism ? job->flags.parallelism : job->plan->parallelism;
    put(text, "name", "%s", df_path_name(job->program->file));
    put_number(text, "parallelism", parallelism);
    put_number(text, "quiet", job->flags.quiet);
    put_number(text, "endless", job->plan->is_endless);
    describe_recovery(job, text);
    describe_standard_input(&job->execution.splits, text);
    return check_parallelism(job->program->file, parallelism, status) && describe_stages(job, text, status);
}
