#include "runtime/engine/recovery/recovery.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/checksum.h"
#include "runtime/base/files.h"
#include "runtime/checkpoint/schema.h"
#include "runtime/state/layout.h"

enum { NO_ORIGIN = -1 };

df_schema df_stage_schema(const df_stage_plan *stage, df_arena *arena) {
    df_schema schema = stage->calls->describe ? stage->calls->describe(stage, arena) : (df_schema){0};
    return schema.type ? schema : (df_schema){"watermark", "", .type = df_record_type(arena, 0, NULL, 0)};
}

static const char *start_name(df_recovery *recovery) {
    df_checkpoint *start = &recovery->start;
    const char *folder = df_arena_printf(&start->arena, "checkpoint-%" PRId64, start->manifest.number);
    return df_path_join(&start->arena, recovery->catalog.storage->place, folder);
}

/* Choosing. */

static bool open_start(df_recovery *recovery, int64_t number, df_status *status) {
    return recovery->has_start = df_checkpoint_open(&recovery->start, &recovery->catalog, number, status);
}

/* It never falls back by itself, since output has been committed past any older one. */
bool df_recovery_explain(const df_recovery *recovery, df_status *cause, df_status *status) {
    bool is_damaged =
        cause->code == DF_BAD_DATA && strstr(cause->message, recovery->catalog.storage->place) == cause->message;
    df_fail(status, cause->code, "%s%s", cause->message,
            is_damaged
                ? "\n  hint: `--from` starts from an older checkpoint, which writes again what was committed after it; "
                  "`dflow state` lists them"
                : "");
    df_status_clear(cause);
    return false;
}

/* Leaves it alone if the manifest is damaged. One that merely cannot be read now is a failure. */
static bool read_origin(const df_catalog *catalog, int64_t number, int64_t *origin, df_status *status) {
    df_checkpoint checkpoint;
    if (df_checkpoint_open_unless_damaged(&checkpoint, catalog, number, status)) *origin = checkpoint.manifest.origin;
    df_checkpoint_close(&checkpoint);
    return !status->code;
}

static bool choose_newest(df_recovery *recovery, df_status *status) {
    int64_t newest = df_catalog_newest(&recovery->catalog);
    df_status cause = {0};
    if (!newest) return true;
    if (!open_start(recovery, newest, &cause)) return df_recovery_explain(recovery, &cause, status);
    int64_t oldest_origin = recovery->origin = recovery->start.manifest.origin;
    if (recovery->origin == NO_ORIGIN) return true;
    if (!read_origin(&recovery->catalog, df_catalog_oldest(&recovery->catalog), &oldest_origin, status)) return false;
    recovery->has_other_branch = oldest_origin != recovery->origin;
    return true;
}

static const char *place_of_chosen(df_recovery *recovery, int64_t *number) {
    const char *from = recovery->options.from, *own = recovery->options.place;
    if (own && *from >= '1' && !from[strspn(from, "0123456789")]) return *number = strtoll(from, NULL, 10), own;
    if (own && df_checkpoint_number(from) && !strchr(from, '/')) return *number = df_checkpoint_number(from), own;
    return df_checkpoint_place(&recovery->previous_arena, from, number);
}

static bool open_chosen(df_recovery *recovery, const char *place, int64_t number, df_status *status) {
    const char *own = recovery->options.place;
    if (!own || (strcmp(place, own) != 0 && !df_is_same_file(place, own))) {
        df_catalog_free(&recovery->catalog);
        recovery->other_storage = recovery->options.open_storage(place, status);
        if (!recovery->other_storage || !df_catalog_list(&recovery->catalog, recovery->other_storage, status))
            return false;
    }
    if (!number) number = df_catalog_newest(&recovery->catalog);
    if (!df_catalog_find(&recovery->catalog, df_checkpoint_object(&recovery->catalog.arena, number, "manifest")))
        return df_fail(status, DF_BAD_USAGE,
                       "there is no checkpoint at %s\n  hint: `dflow state %s` lists those that there are",
                       recovery->options.from, place);
    return open_start(recovery, number, status);
}

static int64_t origin_of(const char *from) { return df_checksum(0, from, strlen(from)); }

/* The same command is given again after a crash, and must then go on from where it had got to. */
static bool choose_given(df_recovery *recovery, df_status *status) {
    int64_t newest = df_catalog_newest(&recovery->catalog), number;
    int64_t newest_origin = NO_ORIGIN;
    if (newest && !read_origin(&recovery->catalog, newest, &newest_origin, status)) return false;
    recovery->origin = origin_of(recovery->options.from);
    if (newest_origin == recovery->origin) {
        df_say(recovery->log, DF_WARNING,
               "the job has already gone on from %s, so it resumes from its newest checkpoint", recovery->options.from);
        return choose_newest(recovery, status);
    }
    const char *place = place_of_chosen(recovery, &number);
    if (!open_chosen(recovery, place, number, status)) return false;
    recovery->is_start_chosen = recovery->has_other_branch = true;
    if (recovery->start.manifest.number < df_catalog_newest(&recovery->catalog))
        df_say(recovery->log, DF_WARNING,
               "%s is not the newest checkpoint: rows that were committed after it will be written again",
               start_name(recovery));
    return true;
}

/* Whether it fits. */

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
                                               start_name(recovery), problem);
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
            df_say(recovery->log, DF_WARNING, "%s has no state `%s` to drop", start_name(recovery), id->data);
    }
}

static bool check_state(df_recovery *recovery, df_status *status) {
    const df_manifest *manifest = &recovery->start.manifest;
    report_dropped(recovery);
    if (!check_operators(recovery, status)) return false;
    if (manifest->in_flight.count && manifest->shape != recovery->shape)
        return df_fail(status, DF_BAD_USAGE,
                       "%s is unaligned, so it needs the same plan and parallelism as the job that took it\n"
                       "  hint: start that job again and stop it with SIGTERM, which takes an aligned checkpoint",
                       start_name(recovery));
    return true;
}

static void report_params(df_recovery *recovery) {
    DF_FOR_EACH (df_stored_param, before, recovery->start.manifest.params)
        DF_FOR_EACH (df_stored_param, param, recovery->options.params)
            if (strcmp(param->name.data, before->name.data) == 0 && param->checksum != before->checksum)
                df_say(recovery->log, DF_WARNING, "the param `%s` has changed since %s", param->name.data,
                       start_name(recovery));
}

/* Those of one declaration share an id, and match in order. */
static void restore_late_counts(df_recovery *recovery) {
    bool *is_restored = DF_NEW_ARRAY(&recovery->start.arena, bool, recovery->job->late_count);
    DF_FOR_EACH (df_stored_late_rows, late, recovery->start.manifest.late_rows)
        for (uint32_t i = 0; i < recovery->job->late_count; i++)
            if (!is_restored[i] && strcmp(recovery->job->late[i].id, late->id.data) == 0) {
                recovery->late_before[i] =
                    (df_late_rows){(uint64_t)late->count, (uint64_t)late->left_behind, late->overshoot, 0};
                is_restored[i] = true;
                break;
            }
}

static bool adopt_start(df_recovery *recovery, df_status *status) {
    const df_manifest *manifest = &recovery->start.manifest;
    const char *mark = df_checkpoint_object(&recovery->start.arena, manifest->number, "committed");
    report_params(recovery);
    recovery->has_nothing_to_do = manifest->is_finished && df_catalog_find(&recovery->catalog, mark);
    if (manifest->is_finished)
        df_say(recovery->log, DF_WARNING,
               "the job has already finished, as %s shows; to run it again, remove its checkpoints",
               start_name(recovery));
    if (recovery->has_nothing_to_do) return true;
    if (!check_state(recovery, status)) return false;
    if (!manifest->is_finished) df_say(recovery->log, DF_NOTICE, "resuming from %s", start_name(recovery));
    restore_late_counts(recovery);
    recovery->next_number = df_greatest(recovery->next_number, manifest->number + 1);
    if (!recovery->other_storage) recovery->previous = manifest;
    return true;
}

static int64_t shape_of(const df_job_plan *job, uint32_t parallelism) {
    uint32_t shape = job->shape;
    for (const df_stage_plan *stage = job->stages; stage < job->stages + job->stage_count; stage++)
        shape = df_checksum(shape, &(int64_t){stage->parallelism ? stage->parallelism : parallelism}, sizeof(int64_t));
    return shape;
}

/* Output is about to be committed on the strength of it. */
static bool make_newest_lasting(df_catalog *catalog, df_status *status) {
    df_storage *storage = catalog->storage;
    const char *manifest = df_checkpoint_object(&catalog->arena, df_catalog_newest(catalog), "manifest");
    return !storage->calls->make_lasting || !df_catalog_newest(catalog) ||
           storage->calls->make_lasting(storage, manifest, status);
}

static bool open_own_storage(df_recovery *recovery, df_status *status) {
    df_storage *storage = recovery->storage = recovery->options.open_storage(recovery->options.place, status);
    if (!storage || !storage->calls->lock(storage, status) || !df_catalog_list(&recovery->catalog, storage, status))
        return false;
    if (df_catalog_is_flinks(&recovery->catalog))
        return df_fail(status, DF_BAD_USAGE,
                       "%s holds the checkpoints of a job on Flink, which a native job cannot read\n"
                       "  hint: run it with `--engine flink`, or start afresh with other checkpoints and output",
                       storage->place);
    recovery->next_number = df_catalog_newest(&recovery->catalog) + 1;
    return make_newest_lasting(&recovery->catalog, status) && storage->calls->drop_unpublished(storage, status);
}

bool df_recovery_open(df_recovery *recovery, df_recovery_options options, const df_job_plan *job, uint32_t parallelism,
                      df_log *log, df_status *status) {
    if (!options.open_storage) options.open_storage = df_storage_open;
    *recovery = (df_recovery){options,
                              job,
                              log,
                              shape_of(job, parallelism),
                              .next_number = 1,
                              .origin = NO_ORIGIN,
                              .late_before = df_allocate(job->late_count * sizeof(df_late_rows))};
    if (options.place && !open_own_storage(recovery, status)) return false;
    if (!(options.from ? choose_given(recovery, status) : choose_newest(recovery, status))) return false;
    return !recovery->has_start || adopt_start(recovery, status);
}

void df_recovery_close(df_recovery *recovery) {
    df_checkpoint_close(&recovery->start);
    df_catalog_free(&recovery->catalog);
    if (recovery->storage) recovery->storage->calls->close(recovery->storage);
    if (recovery->other_storage) recovery->other_storage->calls->close(recovery->other_storage);
    df_arena_free(&recovery->previous_arena);
    df_free(recovery->late_before);
}
