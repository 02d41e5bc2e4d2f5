#include "runtime/hosts/threads/threads.h"

#include <unistd.h>

#include "runtime/hosts/threads/pool.h"
#include "runtime/hosts/threads/watcher.h"

/* A worker can be stuck writing to a full pipe. After a signal it gets this long to notice. */
enum { STOP_GRACE_MICROS = 1000000 };

enum { QUIET_CHECK_MICROS = 2000, WARNING_CHECK_MICROS = 1000000, WARNING_PAUSE_MICROS = 60000000 };

typedef struct threads_host {
    df_scheduler scheduler;
    df_threads_options options;
    df_execution execution;
    df_pool pool;
    df_watcher watcher;
    df_status *status;
} threads_host;

static threads_host *host_of(df_scheduler *scheduler) { return (threads_host *)scheduler; }

static int64_t now(df_scheduler *scheduler) {
    (void)scheduler;
    return df_wall_clock();
}

/* Before the pool starts there is nothing to do: all tasks start out ready. */
static void wake(df_scheduler *scheduler, df_task *task) {
    if (host_of(scheduler)->pool.flags) df_pool_wake(&host_of(scheduler)->pool, task);
}

static void wake_when_readable(df_scheduler *scheduler, df_task *task, int descriptor) {
    df_watcher_add(&host_of(scheduler)->watcher, task, descriptor, DF_END_OF_TIME);
}

static void wake_at(df_scheduler *scheduler, df_task *task, int64_t at) {
    df_watcher_add(&host_of(scheduler)->watcher, task, -1, at);
}

static size_t worker_count(const threads_host *host) {
    size_t widest = host->options.execution.parallelism;
    for (size_t i = 0; i < host->execution.task_count; i++)
        if (host->execution.tasks[i].instance_count > widest) widest = host->execution.tasks[i].instance_count;
    return widest < host->options.most_threads ? widest : host->options.most_threads;
}

static void stop_for_signal(threads_host *host, int signal) {
    df_code code = signal == SIGINT ? DF_INTERRUPTED : DF_TERMINATED;
    df_fail(host->status, code, "stopped by %s", signal == SIGINT ? "Ctrl-C" : "SIGTERM");
    df_pool_stop(&host->pool);
    for (int64_t deadline = df_wall_clock() + STOP_GRACE_MICROS; host->pool.running_workers;) {
        if (df_wall_clock() >= deadline) _exit((int)code);
        df_watcher_wait(&host->watcher, deadline);
    }
}

/* False if there were none. */
static bool give_warnings(threads_host *host) {
    df_buffer text = {0};
    df_execution_warnings(&host->execution, &text);
    bool has_warnings = text.size;
    if (has_warnings && host->options.warn) host->options.warn(&text);
    df_buffer_free(&text);
    return has_warnings;
}

/* Returns when to look again. */
static int64_t start_waves(threads_host *host) {
    df_pacer *pacer = &host->execution.pacer;
    if (!df_pacer_holds_sources(pacer)) return DF_END_OF_TIME;
    if (df_pool_is_quiet(&host->pool)) df_pacer_on_quiet(pacer);
    return df_wall_clock() + QUIET_CHECK_MICROS;
}

static void watch_workers(threads_host *host) {
    df_coordinator *coordinator = &host->execution.coordinator;
    int64_t every = host->options.checkpoint_every;
    int64_t next_checkpoint = coordinator->store && every ? df_wall_clock() + every : DF_END_OF_TIME;
    int64_t next_warnings = host->execution.job->is_endless ? df_wall_clock() : DF_END_OF_TIME;
    while (host->pool.running_workers) {
        int signal =
            df_watcher_wait(&host->watcher, df_least(start_waves(host), df_least(next_checkpoint, next_warnings)));
        if (signal) stop_for_signal(host, signal);
        int64_t now = df_wall_clock();
        if (now >= next_warnings)
            next_warnings = now + (give_warnings(host) ? WARNING_PAUSE_MICROS : WARNING_CHECK_MICROS);
        if (now < next_checkpoint) continue;
        df_coordinator_begin(coordinator);
        next_checkpoint = df_wall_clock() + every;
    }
}

static bool run_tasks(threads_host *host) {
    df_execution *execution = &host->execution;
    if (df_pool_start(&host->pool, execution->tasks, execution->task_count, worker_count(host), host->watcher.event,
                      host->status))
        watch_workers(host);
    const df_task *failed = host->pool.failed;
    df_pool_join(&host->pool);
    if (failed) df_fail(host->status, failed->stage->status.code, "%s", failed->stage->status.message);
    return host->status->code == DF_OK;
}

static bool run_pass(threads_host *host, uint32_t pass) {
    df_execution *execution = &host->execution;
    bool done = df_execution_open_pass(execution, pass, &host->scheduler, host->status) && run_tasks(host) &&
                (pass + 1 < execution->pass_count || df_execution_commit(execution, host->status));
    df_watcher_forget_all(&host->watcher);
    df_execution_close_pass(execution);
    return done;
}

bool df_run_on_threads(const df_job_plan *job, df_threads_options options, df_status *status) {
    threads_host host = {.scheduler = {now, wake, wake_when_readable, wake_at}, .options = options, .status = status};
    bool done =
        df_execution_open(&host.execution, job, options.execution, status) && df_watcher_open(&host.watcher, status);
    if (done) {
        for (uint32_t pass = 0; done && pass < host.execution.pass_count; pass++) done = run_pass(&host, pass);
        df_watcher_close(&host.watcher);
    }
    if (done || job->is_endless) give_warnings(&host);
    df_execution_close(&host.execution);
    return done;
}
