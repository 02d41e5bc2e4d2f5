#include "runtime/engine/late_log.h"

#include "runtime/operators/late.h"

void df_late_log_open(df_late_log *log, const df_job_plan *job) {
    *log = (df_late_log){job, PTHREAD_MUTEX_INITIALIZER, df_allocate(job->late_count * sizeof(df_late_rows)),
                         df_allocate(job->late_count * sizeof(uint64_t))};
}

void df_late_log_close(df_late_log *log) {
    pthread_mutex_destroy(&log->lock);
    df_free(log->totals);
    df_free(log->warned_counts);
}

void df_late_log_take(df_late_log *log, df_late_rows *counts) {
    for (uint32_t i = 0; i < log->job->late_count; i++) {
        if (!counts[i].count) continue;
        pthread_mutex_lock(&log->lock);
        df_late_rows_merge(&log->totals[i], counts[i]);
        pthread_mutex_unlock(&log->lock);
        counts[i] = (df_late_rows){0};
    }
}

uint64_t df_late_log_count(df_late_log *log, uint32_t slot) {
    pthread_mutex_lock(&log->lock);
    uint64_t count = log->totals[slot].count;
    pthread_mutex_unlock(&log->lock);
    return count;
}

bool df_late_log_warn(df_late_log *log, df_splits *splits, df_log *output) {
    df_buffer text = {0};
    df_arena arena = {0};
    pthread_mutex_lock(&log->lock);
    for (uint32_t i = 0; i < log->job->late_count; i++) {
        df_late_rows late = log->totals[i];
        if (late.count == log->warned_counts[i]) continue;
        log->warned_counts[i] = late.count;
        text.size = 0;
        df_describe_late_rows(&text, &log->job->late[i], late,
                              df_place_count(late.raised_by) ? df_splits_describe(splits, &arena, late.raised_by)
                                                             : NULL);
        df_say(output, DF_WARNING, "%s", text.data);
    }
    pthread_mutex_unlock(&log->lock);
    bool has_warned = text.size;
    df_buffer_free(&text);
    df_arena_free(&arena);
    return has_warned;
}
