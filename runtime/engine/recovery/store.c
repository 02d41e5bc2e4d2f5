/* Turning a capture into a checkpoint. */
#include <dflow/strings.h>

#include "runtime/checkpoint/schema.h"
#include "runtime/checkpoint/writer.h"
#include "runtime/engine/recovery/recovery.h"

static void add_operator(df_checkpoint_writer *writer, const df_capture *capture, const df_task *first) {
    df_arena *arena = writer->arena;
    df_schema schema = df_stage_schema(first->stage->plan, arena);
    df_stored_operator *stored = DF_ADD(arena, &writer->manifest->operators, df_stored_operator);
    *stored =
        (df_stored_operator){df_str_from_text(arena, first->stage->plan->id), df_str_from_text(arena, schema.kind),
                             df_str_from_text(arena, schema.settings), .schema = df_schema_save(arena, schema.type)};
    for (uint32_t i = 0; i < first->instance_count; i++) {
        const df_task_capture *own = &capture->tasks[first->index + i];
        df_stored_instance *instance = DF_ADD(arena, &stored->instances, df_stored_instance);
        instance->watermark = own->watermark;
        instance->greatest_watermark = own->greatest_watermark;
        df_checkpoint_add_snapshot(writer, instance, &own->snapshot);
    }
}

static void add_late_counts(df_checkpoint_writer *writer, const df_recovery *recovery, const df_capture *capture) {
    for (uint32_t slot = 0; slot < recovery->job->late_count; slot++) {
        df_late_rows late = recovery->late_before[slot];
        for (size_t i = 0; i < capture->task_count; i++) df_late_rows_merge(&late, capture->tasks[i].late[slot]);
        *DF_ADD(writer->arena, &writer->manifest->late_rows, df_stored_late_rows) =
            (df_stored_late_rows){df_str_from_text(writer->arena, recovery->job->late[slot].id), (int64_t)late.count,
                                  (int64_t)late.left_behind, late.overshoot};
    }
}

static df_str barriers_of(const df_recovery *recovery, const df_capture *capture) {
    if (capture->is_unaligned) return DF_STR("unaligned");
    bool were_counted = recovery->options.policy.mode == DF_AT_LEAST_ONCE && capture->occasion == DF_ON_SCHEDULE;
    return were_counted ? DF_STR("at-least-once") : DF_STR("aligned");
}

static bool write_checkpoint(df_recovery *recovery, const df_capture *capture, const df_task *tasks,
                             df_status *status) {
    df_arena arena = {0};
    df_manifest *manifest = DF_NEW(&arena, df_manifest);
    *manifest = (df_manifest){(int64_t)capture->number,
                              capture->begun_at,
                              capture->occasion == DF_AT_END,
                              barriers_of(recovery, capture),
                              recovery->shape,
                              recovery->origin,
                              .params = recovery->options.params,
                              .dropped = recovery->options.dropped};
    df_checkpoint_writer writer = {recovery->storage, recovery->previous, &arena, manifest, .status = status};
    for (const df_task *first = tasks; first < tasks + capture->task_count; first += first->instance_count)
        if (first->stage->plan->id) add_operator(&writer, capture, first);
    for (size_t i = 0; i < capture->task_count; i++)
        df_checkpoint_add_section(&writer, &manifest->in_flight, (int64_t)i, &capture->tasks[i].in_flight);
    add_late_counts(&writer, recovery, capture);
    bool is_stored = df_checkpoint_finish(&writer);
    df_arena_free(&recovery->previous_arena);
    recovery->previous_arena = arena;
    recovery->previous = is_stored ? manifest : NULL;
    return is_stored;
}

bool df_recovery_store(df_recovery *recovery, df_capture *capture, const df_task *tasks, df_status *status) {
    if (capture->failure.code) return df_fail_with(status, &capture->failure);
    for (size_t i = 0; i < capture->task_count; i++) {
        df_snapshot *snapshot = &capture->tasks[i].snapshot;
        if (snapshot->finish && !snapshot->finish(snapshot, status)) return false;
    }
    return !recovery->storage || write_checkpoint(recovery, capture, tasks, status);
}

bool df_recovery_prune(df_recovery *recovery, df_status *status) {
    return !recovery->storage ||
           df_catalog_prune(recovery->storage, df_greatest(1, recovery->options.kept_count), status);
}

bool df_recovery_mark_committed(df_recovery *recovery, df_status *status) {
    if (!recovery->storage) return true;
    const char *name = df_checkpoint_object(&recovery->previous_arena, recovery->previous->number, "committed");
    return df_put_object(recovery->storage, name, &(df_buffer){0}, status);
}
