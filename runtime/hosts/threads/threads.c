#include "runtime/hosts/threads/threads.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/connectors/connector.h"
#include "runtime/hosts/threads/pool.h"
#include "runtime/hosts/threads/scribe.h"
#include "runtime/hosts/threads/watcher.h"

/* A thread can be stuck writing, as to a full pipe. After a signal it gets this long to notice. */
enum { STOP_GRACE_MICROS = 1000000 };

enum { QUIET_CHECK_MICROS = 2000, WARNING_CHECK_MICROS = 1000000, WARNING_PAUSE_MICROS = 60000000 };

typedef struct threads_host {
    df_scheduler scheduler;
    df_threads_options options;
    df_execution execution;
    df_pool pool;
    df_watcher watcher;
    df_scribe scribe;
    int signal;           /* The one that is stopping the job, or 0. */
    int64_t slow_stop_at; /* When to say that the last checkpoint is taking a while. */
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

static void on_checkpoint(df_scheduler *scheduler) {
    df_scribe_wake(&host_of(scheduler)->scribe);
    eventfd_write(host_of(scheduler)->watcher.event, 1);
}

static size_t worker_count(const threads_host *host) {
    size_t widest = host->options.execution.parallelism;
    for (size_t i = 0; i < host->execution.task_count; i++)
        if (host->execution.tasks[i].instance_count > widest) widest = host->execution.tasks[i].instance_count;
    return widest < host->options.most_threads ? widest : host->options.most_threads;
}

static df_code code_for(int signal) { return signal == SIGINT ? DF_INTERRUPTED : DF_TERMINATED; }

static const char *name_of(int signal) { return signal == SIGINT ? "Ctrl-C" : "SIGTERM"; }

/* Standard error may be the very pipe that is full, and this thread must stay free for the next signal. */
static df_log *log_unless_stuck(const threads_host *host) {
    return poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) > 0 ? host->options.execution.log
                                                                                    : NULL;
}

static _Noreturn void leave_stuck_threads(const threads_host *host) {
    df_say(log_unless_stuck(host), DF_WARNING, "stopped by %s without waiting for output that is held up",
           name_of(host->signal));
    _exit((int)code_for(host->signal));
}

/* A commit may take long, so they have all the time that they need unless the user is impatient. */
static void stop_threads(threads_host *host, bool is_impatient) {
    df_pool_stop(&host->pool);
    df_scribe_dismiss(&host->scribe);
    for (int64_t deadline = DF_END_OF_TIME; host->pool.running_workers || host->scribe.is_working;) {
        if (is_impatient) deadline = df_least(deadline, df_wall_clock() + STOP_GRACE_MICROS);
        if (df_wall_clock() >= deadline) leave_stuck_threads(host);
        int signal = df_watcher_wait(&host->watcher, deadline);
        if (signal) host->signal = signal, is_impatient = true;
    }
}

/* The first signal asks for a last checkpoint, if the job takes any. A second does not wait for it. */
static void on_signal(threads_host *host, int signal) {
    bool is_first = !host->signal;
    host->signal = signal;
    if (!is_first || !host->execution.takes_checkpoints) return stop_threads(host, true);
    df_coordinator_stop(&host->execution.coordinator);
    host->slow_stop_at = df_wall_clock() + STOP_GRACE_MICROS;
}

/* Returns when to look again. */
static int64_t explain_slow_stop(threads_host *host, int64_t now) {
    if (now < host->slow_stop_at) return host->slow_stop_at;
    df_say(log_unless_stuck(host), DF_NOTICE, "waiting for a last checkpoint; a second %s stops without it",
           name_of(host->signal));
    return host->slow_stop_at = DF_END_OF_TIME;
}

/* False if there were none. */
static bool give_warnings(threads_host *host) {
    return df_execution_warn(&host->execution, host->options.execution.log);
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
    int64_t next_warnings = host->execution.job->is_endless ? df_wall_clock() : DF_END_OF_TIME;
    while (host->pool.running_workers) {
        int64_t now = df_wall_clock(),
                next_tick = df_least(df_coordinator_tick(coordinator, now), explain_slow_stop(host, now));
        if (now >= next_warnings)
            next_warnings = now + (give_warnings(host) ? WARNING_PAUSE_MICROS : WARNING_CHECK_MICROS);
        if (host->scribe.has_failed) return stop_threads(host, false);
        if (df_coordinator_has_stopped(coordinator)) {
            bool was_abandoned = coordinator->stored + 1 < coordinator->next_number;
            return stop_threads(host, was_abandoned);
        }
        int signal = df_watcher_wait(&host->watcher, df_least(start_waves(host), df_least(next_tick, next_warnings)));
        if (signal) on_signal(host, signal);
    }
}

static bool report_stop(threads_host *host) {
    df_execution *execution = &host->execution;
    const char *cause = name_of(host->signal);
    if (!df_execution_commit_stored(execution, host->status)) return false;
    uint64_t stored = execution->coordinator.stored;
    if (!stored || !execution->recovery.storage)
        return df_fail(host->status, code_for(host->signal), "stopped by %s", cause);
    return df_fail(host->status, code_for(host->signal),
                   "stopped by %s; the same command resumes from checkpoint %" PRIu64, cause, stored);
}

static bool run_tasks(threads_host *host) {
    df_execution *execution = &host->execution;
    if (execution->takes_checkpoints && !df_scribe_start(&host->scribe, execution, host->watcher.event, host->status))
        return false;
    df_observer *observer = host->options.observer;
    bool has_started = df_pool_start(&host->pool, execution->tasks, execution->task_count, worker_count(host),
                                     host->watcher.event, host->status);
    if (observer) observer->on_tasks_started(observer, execution, host->pool.worker_count);
    if (has_started) watch_workers(host);
    df_pool_join(&host->pool);
    if (observer) observer->on_tasks_stopped(observer);
    const df_task *failed = host->pool.failed;
    if (failed) df_fail_with(host->status, &failed->stage->status);
    df_scribe_stop(&host->scribe, host->status);
    bool is_cut_short = host->signal && (host->pool.unfinished_tasks || !execution->takes_checkpoints);
    df_pool_free(&host->pool);
    return host->status->code == DF_OK && (!is_cut_short || report_stop(host));
}

static bool run_pass(threads_host *host, uint32_t pass) {
    df_execution *execution = &host->execution;
    bool done = df_execution_open_pass(execution, pass, &host->scheduler, host->status) && run_tasks(host) &&
                (pass + 1 < execution->pass_count || df_execution_finish(execution, host->status));
    df_watcher_forget_all(&host->watcher);
    df_execution_close_pass(execution);
    return done;
}

bool df_run_on_threads(const df_job_plan *job, df_threads_options options, df_status *status) {
    threads_host host = {{now, wake, wake_when_readable, wake_at, on_checkpoint},
                         options,
                         .slow_stop_at = DF_END_OF_TIME,
                         .status = status};
    /* First of all, so that no thread that a library starts is given a signal. */
    if (!df_watcher_open(&host.watcher, status)) return false;
    bool done = df_execution_open(&host.execution, job, options.execution, status);
    for (uint32_t pass = 0; done && pass < host.execution.pass_count; pass++) done = run_pass(&host, pass);
    if (done || job->is_endless) give_warnings(&host);
    df_execution_close(&host.execution);
    df_watcher_close(&host.watcher);
    return done;
}

static bool writes_elsewhere(const df_stage_plan *stage) {
    if (stage->calls != &df_sink_stage) return false;
    const df_sink_connector *connector = stage->sink.connector;
    return !connector->is_standard_output || !connector->is_standard_output(stage->sink.settings);
}

bool df_excuse_closed_output(const df_job_plan *job, df_status *status) {
    for (uint32_t i = 0; status->code == DF_OUTPUT_CLOSED && i < job->stage_count; i++)
        if (writes_elsewhere(&job->stages[i])) status->code = DF_OUTSIDE;
    if (status->code != DF_OUTPUT_CLOSED) return false;
    df_status_clear(status);
    return true;
}
