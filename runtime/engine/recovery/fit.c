/* Whether stored state fits the pipeline as it now is, and which of it is to be dropped. */
#include <string.h>

#include "runtime/checkpoint/schema.h"
#include "runtime/engine/recovery/start.h"
#include "runtime/state/layout.h"

df_schema df_stage_schema(const df_stage_plan *stage, df_arena *arena) {
    df_schema schema = stage->calls->describe ? stage->calls->describe(stage, arena) : (df_schema){0};
    return schema.type ? schema : (df_schema){"watermark", "", .type = df_record_type(arena, 0, NULL, 0)};
}

static bool has_id(df_list ids, const char *id) {
    DF_FOR_EACH (df_str, each, ids)
        if (strcmp(each->data, id) == 0) return true;
    return false;
}

/* The same command is given again after a crash, and must not then drop what has been gathered since. */
static bool was_dropped_before(const df_recovery *recovery, const char *id) {
    return !recovery->is_start_chosen && has_id(recovery->start.manifest.dropped, id);
}

static const char *problem_with(df_recovery *recovery, const df_stored_operator *stored, const df_stage_plan *stage) {
    df_arena *arena = &recovery->start.arena;
    if (!stage) return "the pipeline no longer has it";
    return df_schema_problem(arena, df_schema_of(arena, stored), df_stage_schema(stage, arena));
}

const df_stored_operator *df_recovery_state_for(df_recovery *recovery, const df_stage_plan *stage) {
    if (!stage->id || (has_id(recovery->options.dropped, stage->id) && !was_dropped_before(recovery, stage->id)))
        return NULL;
    const df_stored_operator *stored = df_manifest_operator(&recovery->start.manifest, stage->id);
    return stored && !problem_with(recovery, stored, stage) ? stored : NULL;
}

static const df_stage_plan *stage_with_id(const df_job_plan *job, const char *id) {
    for (const df_stage_plan *stage = job->stages; stage < job->stages + job->stage_count; stage++)
        if (stage->id && strcmp(stage->id, id) == 0) return stage;
    return NULL;
}

/* Why the state stands in the way of the start, or NULL. */
static const char *objection_to(df_recovery *recovery, const df_stored_operator *stored) {
    bool has_rows = df_operator_bytes(stored) || recovery->start.manifest.in_flight.count;
    if (!has_rows || has_id(recovery->options.dropped, stored->id.data)) return NULL;
    return problem_with(recovery, stored, stage_with_id(recovery->job, stored->id.data));
}

static bool check_operators(df_recovery *recovery, df_status *status) {
    df_arena *arena = &recovery->start.arena;
    const char *problems = "", *flags = "";
    DF_FOR_EACH (df_stored_operator, stored, recovery->start.manifest.operators) {
        const char *id = stored->id.data, *problem = objection_to(recovery, stored);
        if (!problem) continue;
        problems = *problems ? df_arena_printf(arena, "%s  nor does `%s`: %s\n", problems, id, problem)
                             : df_arena_printf(arena, "the state `%s` in %s does not fit this pipeline: %s\n", id,
                                               df_start_name(recovery), problem);
        flags = df_arena_printf(arena, "%s --drop-state '%s'", flags, id);
    }
    return !*problems ||
           df_fail(status, DF_BAD_DATA,
                   "%s  hint: undo the change, keep a renamed operator's state with `uid`, or do without it with `%s`",
                   problems, flags + 1);
}

static void report_dropped(df_recovery *recovery) {
    DF_FOR_EACH (df_str, id, recovery->options.dropped) {
        const df_stage_plan *stage = stage_with_id(recovery->job, id->data);
        if (stage && df_recovery_state_for(recovery, stage))
            df_say(recovery->log, DF_WARNING,
                   "the state `%s` has already been dropped, so what it has gained since is kept", id->data);
        else if (!was_dropped_before(recovery, id->data) && !df_manifest_operator(&recovery->start.manifest, id->data))
            df_say(recovery->log, DF_WARNING, "%s has no state `%s` to drop", df_start_name(recovery), id->data);
    }
}

bool df_check_start_fits(df_recovery *recovery, df_status *status) {
    const df_manifest *manifest = &recovery->start.manifest;
    report_dropped(recovery);
    if (!check_operators(recovery, status)) return false;
    if (manifest->in_flight.count && manifest->shape != recovery->shape)
        return df_fail(status, DF_BAD_USAGE,
                       "%s is unaligned, so it needs the same plan and parallelism as the job that took it\n"
                       "  hint: start that job again and stop it with SIGTERM, which takes an aligned checkpoint",
                       df_start_name(recovery));
    return true;
}
