#include "runtime/hosts/flink/tables.h"

enum { MOST_WAIT_MICROS = 50000 };

static void close_pass(df_flink_tables *tables) {
    if (tables->execution) df_execution_close_pass(tables->execution);
    tables->execution = NULL;
    df_local_scheduler_close(&tables->scheduler);
    df_free(tables->has_finished);
    tables->has_finished = NULL;
}

static bool open_pass(df_flink_tables *tables, df_execution *execution) {
    if (!df_local_scheduler_open(&tables->scheduler, &tables->failure)) return false;
    tables->execution = execution;
    if (!df_execution_open_pass(execution, tables->pass, &tables->scheduler.scheduler, &tables->failure)) return false;
    tables->has_finished = df_allocate(execution->task_count * sizeof(bool));
    return true;
}

static void give_each_a_turn(df_flink_tables *tables, df_guard *guard) {
    df_execution *execution = tables->execution;
    bool have_finished = true, are_idle = true;
    for (df_task *task = execution->tasks; task < execution->tasks + execution->task_count; task++) {
        if (tables->has_finished[task->index]) continue;
        guard->place = task->stage->plan->place;
        df_turn turn = df_task_run(task);
        if (turn == DF_TURN_FAILED) {
            df_fail_with(&tables->failure, &task->stage->status);
            return;
        }
        have_finished &= tables->has_finished[task->index] = turn == DF_TURN_FINISHED;
        are_idle &= turn == DF_TURN_IDLE;
    }
    if (have_finished) {
        close_pass(tables);
        if (++tables->pass + 1 == execution->pass_count) df_execution_settle_lookup(execution, tables->pass - 1);
    } else if (!df_local_scheduler_take_waking(&tables->scheduler) && are_idle) {
        df_pacer_on_quiet(&execution->pacer);
        df_local_scheduler_wait(&tables->scheduler, MOST_WAIT_MICROS);
    }
}

bool df_flink_tables_load(df_flink_tables *tables, df_execution *execution, df_guard *guard) {
    if (tables->is_in_call) df_fail(&tables->failure, DF_OUTSIDE, "%s: out of memory for a lookup", guard->place);
    if (!tables->failure.code && tables->pass + 1 >= execution->pass_count) return false;
    tables->is_in_call = true;
    if (!tables->failure.code && (tables->execution || open_pass(tables, execution))) give_each_a_turn(tables, guard);
    tables->is_in_call = false;
    return !tables->failure.code || df_fail_with(guard->status, &tables->failure);
}

void df_flink_tables_close(df_flink_tables *tables) {
    close_pass(tables);
    df_status_clear(&tables->failure);
}
