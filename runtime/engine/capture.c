#include "runtime/engine/capture.h"

#include <unistd.h>

df_capture *df_capture_new(size_t task_count, size_t late_count) {
    df_capture *capture = df_allocate(sizeof *capture + task_count * sizeof *capture->tasks);
    capture->task_count = task_count;
    for (size_t i = 0; i < task_count; i++) capture->tasks[i].late = df_allocate(late_count * sizeof(df_late_rows));
    return capture;
}

static void clear_snapshot(df_snapshot *snapshot) {
    const df_attachment *attachments = (const df_attachment *)snapshot->attachments.data;
    for (size_t i = 0; i < snapshot->attachments.size / sizeof *attachments; i++)
        if (attachments[i].owns_descriptor) close(attachments[i].descriptor);
    snapshot->attachments.size = 0;
    for (df_buffer *group = snapshot->key_groups; group < snapshot->key_groups + DF_KEY_GROUPS; group++) {
        if (group->size < group->capacity / 8) df_buffer_free(group);
        group->size = 0;
    }
    snapshot->is_on_disk = false;
    snapshot->finish = NULL;
}

void df_capture_clear(df_capture *capture) {
    for (df_task_capture *task = capture->tasks; task < capture->tasks + capture->task_count; task++) {
        clear_snapshot(&task->snapshot);
        task->is_taken = false;
        df_buffer_free(&task->in_flight);
    }
    capture->is_abandoned = false;
    df_status_clear(&capture->failure);
}

void df_capture_free(df_capture *capture) {
    if (!capture) return;
    df_capture_clear(capture);
    for (df_task_capture *task = capture->tasks; task < capture->tasks + capture->task_count; task++) {
        for (size_t group = 0; group < DF_KEY_GROUPS; group++) df_buffer_free(&task->snapshot.key_groups[group]);
        df_buffer_free(&task->snapshot.attachments);
        df_free(task->late);
    }
    df_free(capture);
}
