#include "runtime/hosts/flink/local_scheduler.h"

#include <sys/eventfd.h>

static df_local_scheduler *self_of(df_scheduler *scheduler) { return (df_local_scheduler *)scheduler; }

static int64_t now(df_scheduler *scheduler) {
    (void)scheduler;
    return df_wall_clock();
}

static void wake(df_scheduler *scheduler, df_task *task) {
    (void)task;
    df_local_scheduler *self = self_of(scheduler);
    self->is_woken = true;
    if (self->is_waiting) eventfd_write(self->watcher.event, 1);
}

static void wake_when_readable(df_scheduler *scheduler, df_task *task, int descriptor) {
    df_watcher_add(&self_of(scheduler)->watcher, task, descriptor, DF_END_OF_TIME);
}

static void wake_at(df_scheduler *scheduler, df_task *task, int64_t at) {
    df_watcher_add(&self_of(scheduler)->watcher, task, -1, at);
}

static void on_checkpoint(df_scheduler *scheduler) { (void)scheduler; }

bool df_local_scheduler_open(df_local_scheduler *self, df_status *status) {
    self->scheduler = (df_scheduler){now, wake, wake_when_readable, wake_at, on_checkpoint};
    return self->is_open = df_watcher_open_without_signals(&self->watcher, status);
}

void df_local_scheduler_close(df_local_scheduler *self) {
    if (self->is_open) df_watcher_close(&self->watcher);
    self->is_open = false;
}

bool df_local_scheduler_take_waking(df_local_scheduler *self) { return atomic_exchange(&self->is_woken, false); }

void df_local_scheduler_wait(df_local_scheduler *self, int64_t most) {
    int64_t deadline = df_wall_clock() + most;
    self->is_waiting = true;
    while (!self->is_woken && df_wall_clock() < deadline) df_watcher_wait(&self->watcher, deadline);
    self->is_waiting = false;
}
