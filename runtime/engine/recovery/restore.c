/* Handing a checkpoint's state to the tasks that now own it. */
#include <dflow/strings.h>

#include "runtime/checkpoint/schema.h"
#include "runtime/engine/recovery/recovery.h"
#include "runtime/state/disk.h"

/* The instances of one stage. */
typedef struct restorer {
    df_recovery *recovery;
    df_task *tasks;
    df_schema wanted;
    const df_type *stored_type; /* NULL if it is the same as the wanted one. */
    df_buffer converted;
    const char *attachment;
} restorer;

static bool fail_as(const df_task *task, df_status *status) { return df_fail_with(status, &task->stage->status); }

static bool take_state(void *context, uint32_t group, df_cursor values, df_status *status) {
    restorer *self = context;
    df_task *owner = &self->tasks[df_group_owner(group, self->tasks->instance_count)];
    if (self->stored_type) {
        self->converted.size = 0;
        while (df_cursor_more(&values)) df_schema_convert(&values, self->stored_type, &self->wanted, &self->converted);
        values = df_cursor_over(&self->converted);
    }
    return owner->calls->restore(owner->stage, values) || fail_as(owner, status);
}

static bool take_attachment(void *context, df_str bytes, df_status *status) {
    restorer *self = context;
    return self->tasks->calls->restore_attachment(self->tasks->stage, self->attachment, bytes) ||
           fail_as(self->tasks, status);
}

static bool restore_instance(restorer *self, const df_stored_instance *instance, df_disk_site **site,
                             df_status *status) {
    df_checkpoint *start = &self->recovery->start;
    df_state_reading reading = {take_state, self, site, self->recovery->options.state_folder,
                                self->stored_type ? self->stored_type : self->wanted.type};
    if (!df_checkpoint_read_state(start, instance, reading, status)) return false;
    DF_FOR_EACH (df_stored_file, file, instance->files) {
        self->attachment = file->name.data;
        if (!instance->is_on_disk && !df_checkpoint_read_file(start, file, take_attachment, self, status)) return false;
    }
    return true;
}

/* Instances may differ, and their keys are now mixed. Some keys have yet to see the time after the least watermark, and
 * for others no window that closed before the highest may open again. The end of time is left to come by itself. */
static void restore_time(const restorer *self, const df_stored_operator *stored) {
    int64_t least = DF_END_OF_TIME, highest = DF_START_OF_TIME, greatest = DF_START_OF_TIME;
    DF_FOR_EACH (df_stored_instance, instance, stored->instances) {
        least = df_least(least, instance->watermark);
        if (instance->watermark != DF_END_OF_TIME) highest = df_greatest(highest, instance->watermark);
        greatest = df_greatest(greatest, instance->greatest_watermark);
    }
    const df_stored_instance *own = self->recovery->start.manifest.in_flight.count ? stored->instances.items : NULL;
    for (uint32_t i = 0; i < self->tasks->instance_count; i++)
        if (own)
            df_task_restore_time(&self->tasks[i], own[i].watermark, own[i].watermark, greatest);
        else
            df_task_restore_time(&self->tasks[i], least, df_greatest(least, highest), greatest);
}

static bool restore_stage(df_recovery *recovery, df_task *tasks, df_disk_site **site, df_status *status) {
    const df_stored_operator *stored = df_recovery_state_for(recovery, tasks->stage->plan);
    if (!stored) return true;
    df_arena *arena = &recovery->start.arena;
    restorer self = {recovery, tasks, .wanted = df_stage_schema(tasks->stage->plan, arena)};
    if (!df_str_equal(stored->schema, df_schema_save(arena, self.wanted.type)))
        self.stored_type = df_schema_load(arena, stored->schema);
    restore_time(&self, stored);
    bool restored = true;
    DF_FOR_EACH (df_stored_instance, instance, stored->instances)
        restored = restored && restore_instance(&self, instance, site, status);
    df_buffer_free(&self.converted);
    return restored;
}

static bool restore_in_flight(df_recovery *recovery, df_task *tasks, size_t task_count, df_status *status) {
    DF_FOR_EACH (df_section, section, recovery->start.manifest.in_flight) {
        if ((size_t)section->index >= task_count)
            return df_fail(status, DF_BAD_DATA, "the manifest is damaged: it has rows for a task that the job lacks");
        df_cursor record;
        if (!df_checkpoint_read_section(&recovery->start, section, &record, status)) return false;
        df_task_restore_in_flight(&tasks[section->index], record);
    }
    return true;
}

bool df_recovery_restore(df_recovery *recovery, df_task *tasks, size_t task_count, df_status *status) {
    if (!recovery->has_start || !task_count) return true;
    df_disk_site *site = tasks->host.disk;
    df_status cause = {0};
    bool restored = true;
    for (df_task *first = tasks; restored && first < tasks + task_count; first += first->instance_count)
        restored = restore_stage(recovery, first, &site, &cause);
    restored = restored && restore_in_flight(recovery, tasks, task_count, &cause);
    if (site != tasks->host.disk) df_disk_site_close(site);
    df_buffer_free(&recovery->start.window);
    return restored || df_recovery_explain(recovery, &cause, status);
}
