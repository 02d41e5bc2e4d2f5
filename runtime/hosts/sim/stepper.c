#include "runtime/hosts/sim/stepper.h"

#include "runtime/engine/sources/sequencer.h"

struct df_stepped_task {
    bool is_ready, has_finished;
};

static df_stepper *stepper_of(df_scheduler *scheduler) { return (df_stepper *)scheduler; }

static int64_t now(df_scheduler *scheduler) { return stepper_of(scheduler)->clock; }

static void wake(df_scheduler *scheduler, df_task *task) {
    if (stepper_of(scheduler)->tasks) stepper_of(scheduler)->tasks[task->index].is_ready = true;
}

/* Input and the clock change only between runs, and each run starts by waking all tasks. */
static void wake_when_readable(df_scheduler *scheduler, df_task *task, int descriptor) {
    (void)scheduler, (void)task, (void)descriptor;
}

static void wake_at(df_scheduler *scheduler, df_task *task, int64_t at) {
    if (at <= now(scheduler)) wake(scheduler, task);
}

static void on_checkpoint(df_scheduler *scheduler) { (void)scheduler; }

bool df_stepper_open(df_stepper *stepper, const df_job_plan *job, df_execution_options options, df_status *status) {
    *stepper = (df_stepper){.scheduler = {now, wake, wake_when_readable, wake_at, on_checkpoint}};
    options.is_fed = true;
    return df_execution_open(&stepper->execution, job, options, status);
}

bool df_stepper_open_pass(df_stepper *stepper, uint32_t pass, df_status *status) {
    bool opened = df_execution_open_pass(&stepper->execution, pass, &stepper->scheduler, status);
    stepper->tasks = df_allocate(stepper->execution.task_count * sizeof *stepper->tasks);
    return opened;
}

void df_stepper_close_pass(df_stepper *stepper) {
    df_execution_close_pass(&stepper->execution);
    df_free(stepper->tasks);
    stepper->tasks = NULL;
}

void df_stepper_close(df_stepper *stepper) {
    if (stepper->tasks) df_stepper_close_pass(stepper);
    df_execution_close(&stepper->execution);
}

static bool run_task(df_task *task, struct df_stepped_task *own, df_status *status) {
    own->is_ready = false;
    df_turn turn = df_task_run(task);
    own->is_ready |= turn == DF_TURN_AGAIN;
    own->has_finished = turn == DF_TURN_FINISHED;
    return turn != DF_TURN_FAILED || df_fail_with(status, &task->stage->status);
}

bool df_stepper_settle(df_stepper *stepper, df_status *status) {
    df_execution *execution = &stepper->execution;
    for (size_t i = 0; i < execution->task_count; i++) stepper->tasks[i].is_ready = true;
    for (bool has_run = true; has_run;) {
        has_run = false;
        for (size_t i = 0; i < execution->task_count; i++) {
            if (!stepper->tasks[i].is_ready || stepper->tasks[i].has_finished) continue;
            if (!run_task(&execution->tasks[i], &stepper->tasks[i], status)) return false;
            has_run = true;
        }
    }
    return true;
}

bool df_stepper_advance(df_stepper *stepper, int64_t time, df_status *status) {
    stepper->clock = df_greatest(stepper->clock, time);
    for (size_t i = 0; i < stepper->execution.task_count; i++)
        if (stepper->execution.tasks[i].host.sequencer)
            df_sequencer_advance(stepper->execution.tasks[i].host.sequencer, time);
    return df_stepper_settle(stepper, status);
}

bool df_stepper_restart(df_stepper *stepper, df_status *status) {
    df_execution *execution = &stepper->execution;
    df_coordinator_stop(&execution->coordinator);
    df_coordinator_tick(&execution->coordinator, stepper->clock);
    if (!df_stepper_settle(stepper, status) || !df_execution_store(execution, status)) return false;
    const df_job_plan *job = execution->job;
    df_execution_options options = execution->options;
    df_stepper_close(stepper);
    return df_execution_open(execution, job, options, status) && df_stepper_open_pass(stepper, 0, status);
}
