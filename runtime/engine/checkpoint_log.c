#include "runtime/engine/checkpoint_log.h"

#include <string.h>

static uint64_t bytes_of(const df_task_capture *task) {
    const df_snapshot *snapshot = &task->snapshot;
    const df_attachment *attachments = (const df_attachment *)snapshot->attachments.data;
    uint64_t bytes = task->in_flight.size;
    for (size_t i = 0; i < DF_KEY_GROUPS; i++) bytes += snapshot->key_groups[i].size;
    for (size_t i = 0; i < snapshot->attachments.size / sizeof *attachments; i++) bytes += attachments[i].size;
    return bytes;
}

void df_checkpoint_log_add(df_checkpoint_log *log, const df_capture *capture, bool has_failed, int64_t now) {
    df_checkpoint_record record = {capture->number, has_failed, now,
                                   .duration = df_greatest(0, now - capture->begun_at)};
    for (size_t i = 0; !has_failed && i < capture->task_count; i++) {
        record.alignment = df_greatest(record.alignment, capture->tasks[i].alignment);
        record.bytes += bytes_of(&capture->tasks[i]);
    }
    memmove(log->latest + 1, log->latest, sizeof log->latest - sizeof record);
    log->latest[0] = record;
    log->failed_count += has_failed;
    log->completed_count += !has_failed;
    if (!has_failed) log->last_completed = record;
}
