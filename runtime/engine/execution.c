#include "runtime/engine/execution.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/engine/preflight.h"
#include "runtime/engine/sources/sequencer.h"
#include "runtime/engine/wiring.h"

size_t df_chunk_bytes(void) {
    const char *setting = getenv("DFLOW_CHUNK_BYTES");
    long bytes = setting ? strtol(setting, NULL, 10) : 0;
    return bytes > 0 && bytes <= DF_MAX_RECORD_BYTES ? (size_t)bytes : DF_DEFAULT_CHUNK_BYTES;
}

bool df_execution_open(df_execution *execution, const df_job_plan *job, df_execution_options options,
                       df_status *status) {
    *execution = (df_execution){.job = job, .options = options};
    execution->lookups = DF_NEW_ARRAY(&execution->arena, df_lookup, job->lookup_count);
    df_late_log_open(&execution->late_log, job);
    for (uint32_t i = 0; i < job->stage_count; i++)
        if (job->stages[i].pass >= execution->pass_count) execution->pass_count = job->stages[i].pass + 1;
    execution->splits.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (!df_preflight(job, options.recovery.place, status) ||
        !df_recovery_open(&execution->recovery, options.recovery, job, options.parallelism, options.log, status))
        return false;
    if (execution->recovery.has_nothing_to_do) {
        execution->pass_count = 0;
        return true;
    }
    df_late_rows *late_before = DF_NEW_ARRAY(&execution->arena, df_late_rows, job->late_count);
    memcpy(late_before, execution->recovery.late_before, job->late_count * sizeof *late_before);
    df_late_log_take(&execution->late_log, late_before);
    return df_splits_list(&execution->splits, job, options.saved_splits, status);
}

static bool for_each_task(df_execution *execution, bool (*call)(df_task *), df_status *status) {
    for (df_task *task = execution->tasks; task < execution->tasks + execution->task_count; task++)
        if (!call(task)) return df_fail_with(status, &task->stage->status);
    return true;
}

static bool start_task(df_task *task) {
    if (!df_task_start(task)) return false;
    if (task->host.sequencer && df_sequencer_awaits_checkpoint(task->host.sequencer))
        task->coordinator->next_due = task->host.now(&task->host);
    return true;
}

/* Unless they come from one split in order, a key's matches have arrived in an order that threads decided. */
void df_execution_settle_lookup(df_execution *execution, uint32_t slot) {
    const df_lookup_plan *plan = &execution->job->lookups[slot];
    if (!plan->reader || !df_splits_has_one(&execution->splits, plan->reader))
        df_lookup_sort_matches(&execution->lookups[slot], plan);
}

bool df_execution_open_pass(df_execution *execution, uint32_t pass, df_scheduler *scheduler, df_status *status) {
    if (pass) df_execution_settle_lookup(execution, pass - 1);
    if (!df_wire_pass(execution, pass, scheduler, status) || !for_each_task(execution, df_task_open, status))
        return false;
    bool is_last = pass + 1 == execution->pass_count;
    return (!is_last || df_recovery_restore(&execution->recovery, execution->tasks, execution->task_count, status)) &&
           for_each_task(execution, start_task, status);
}

static bool store(df_execution *execution, bool tells_tasks, df_status *status) {
    df_capture *capture = df_coordinator_next_capture(&execution->coordinator);
    if (!capture) return true;
    df_recovery_store(&execution->recovery, capture, execution->tasks, status);
    return df_coordinator_on_stored(&execution->coordinator, capture,
                                    tells_tasks || capture->occasion != DF_ON_SCHEDULE, status) &&
           df_recovery_prune(&execution->recovery, status);
}

bool df_execution_store(df_execution *execution, df_status *status) { return store(execution, true, status); }

bool df_execution_store_silently(df_execution *execution, df_status *status) { return store(execution, false, status); }

static bool commit_stored(df_task *task) {
    return task->coordinator->stored <= task->committed || df_task_commit(task, task->coordinator->stored);
}

bool df_execution_commit_stored(df_execution *execution, df_status *status) {
    return for_each_task(execution, commit_stored, status);
}

static bool commit_unless_source(df_task *task) {
    return task->host.sequencer || df_task_commit(task, DF_LAST_CHECKPOINT);
}
static bool commit_if_source(df_task *task) {
    return !task->host.sequencer || df_task_commit(task, DF_LAST_CHECKPOINT);
}

/* A source acknowledges its input only once all output is in place. */
static bool commit_all(df_execution *execution, df_status *status) {
    return for_each_task(execution, commit_unless_source, status) && for_each_task(execution, commit_if_source, status);
}

bool df_execution_finish(df_execution *execution, df_status *status) {
    if (!execution->takes_checkpoints) return commit_all(execution, status);
    if (!df_execution_store(execution, status)) return false;
    df_scheduler *scheduler = execution->coordinator.scheduler;
    df_coordinator_begin_last(&execution->coordinator, scheduler->now(scheduler));
    return df_execution_store(execution, status) && commit_all(execution, status) &&
           df_recovery_mark_committed(&execution->recovery, status);
}

bool df_execution_warn(df_execution *execution, df_log *log) {
    return df_late_log_warn(&execution->late_log, &execution->splits, log);
}

void df_execution_close(df_execution *execution) {
    for (uint32_t i = 0; i < execution->job->lookup_count; i++) {
        df_table_free(&execution->lookups[i].keys);
        df_arena_free(&execution->lookups[i].arena);
    }
    df_splits_close(&execution->splits);
    df_recovery_close(&execution->recovery);
    df_late_log_close(&execution->late_log);
    df_arena_free(&execution->arena);
}
