#include "runtime/engine/recovery/recovery.h"

#include <string.h>

#include "runtime/base/checksum.h"
#include "runtime/engine/recovery/start.h"

static void report_params(df_recovery *recovery) {
    DF_FOR_EACH (df_stored_param, before, recovery->start.manifest.params)
        DF_FOR_EACH (df_stored_param, param, recovery->options.params)
            if (strcmp(param->name.data, before->name.data) == 0 && param->checksum != before->checksum)
                df_say(recovery->log, DF_WARNING, "the param `%s` has changed since %s", param->name.data,
                       df_start_name(recovery));
}

/* Those of one declaration share an id, and match in order. */
void df_restore_late_counts(const df_job_plan *job, df_list stored, df_late_rows *by_slot) {
    bool *is_restored = df_allocate(job->late_count * sizeof *is_restored);
    DF_FOR_EACH (df_stored_late_rows, late, stored)
        for (uint32_t i = 0; i < job->late_count; i++) {
            const char *id = job->late[i].id;
            if (is_restored[i] || strlen(id) != late->id.size || memcmp(id, late->id.data, late->id.size) != 0)
                continue;
            by_slot[i] = (df_late_rows){(uint64_t)late->count, (uint64_t)late->left_behind, late->overshoot, 0};
            is_restored[i] = true;
            break;
        }
    df_free(is_restored);
}

static bool adopt_start(df_recovery *recovery, df_status *status) {
    const df_manifest *manifest = &recovery->start.manifest;
    const char *mark = df_checkpoint_object(&recovery->start.arena, manifest->number, "committed");
    report_params(recovery);
    recovery->has_nothing_to_do = manifest->is_finished && df_catalog_find(&recovery->catalog, mark);
    if (manifest->is_finished)
        df_say(recovery->log, DF_WARNING,
               "the job has already finished, as %s shows; to run it again, remove its checkpoints",
               df_start_name(recovery));
    if (recovery->has_nothing_to_do) return true;
    if (!df_check_start_fits(recovery, status)) return false;
    if (!manifest->is_finished) df_say(recovery->log, DF_NOTICE, "resuming from %s", df_start_name(recovery));
    df_restore_late_counts(recovery->job, manifest->late_rows, recovery->late_before);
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
                              .origin = DF_NO_ORIGIN,
                              .late_before = df_allocate(job->late_count * sizeof(df_late_rows))};
    if (options.place && !open_own_storage(recovery, status)) return false;
    if (!df_choose_start(recovery, status)) return false;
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
