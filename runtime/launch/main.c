/* The `main` of a native job. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <dflow/time.h>

#include "runtime/base/clock.h"
#include "runtime/base/cores.h"
#include "runtime/base/files.h"
#include "runtime/base/random.h"
#include "runtime/hosts/threads/threads.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/help.h"
#include "runtime/launch/recovery_options.h"
#include "runtime/launch/supervisor.h"
#include "runtime/monitor/journal.h"
#include "runtime/monitor/monitor.h"
#include "runtime/monitor/server.h"

typedef struct native_launch {
    df_launch launch;
    const df_program *program;
    df_job_flags flags;
    df_listener listener;
    int64_t restart_count;
} native_launch;

static uint32_t parallelism(const native_launch *self, const df_job_plan *plan) {
    int64_t count = self->flags.parallelism ? self->flags.parallelism : plan->parallelism;
    if (!count) count = df_core_count();
    return count < DF_KEY_GROUPS ? (uint32_t)count : DF_KEY_GROUPS;
}

static bool run_monitored(native_launch *self, const df_job_plan *plan, df_threads_options options) {
    df_status *status = &self->launch.status;
    df_job_facts facts = {plan, self->program->file, df_wall_clock(), self->restart_count};
    df_monitor *monitor = df_monitor_start(facts, self->flags.http ? &self->listener : NULL, status);
    if (!monitor) return false;
    options.observer = df_monitor_observer(monitor);
    bool is_done = df_run_on_threads(plan, options, status);
    df_monitor_stop(monitor, status->code);
    return is_done;
}

static bool run(df_launch *launch, const df_job_plan *plan) {
    native_launch *self = (native_launch *)launch;
    if (!self->flags.parallelism && plan->parallelism > DF_KEY_GROUPS)
        return df_fail(&launch->status, DF_BAD_USAGE, "the job has a parallelism of %" PRId64 ", above its limit of %d",
                       plan->parallelism, DF_KEY_GROUPS);
    df_threads_options options = {
        .execution = {parallelism(self, plan), df_chunk_bytes(), .run_id = df_random_bits(), .log = df_journal_say},
        .most_threads = df_core_count(),
    };
    if (!df_choose_recovery_options(self->program, plan, &self->flags, &launch->context.arena,
                                    &options.execution.recovery, &launch->status))
        return false;
    return run_monitored(self, plan, options) || df_excuse_closed_output(plan, &launch->status);
}

static void print_answer(native_launch *self, const char *command) {
    df_buffer text = {0};
    df_write_answer(&text, self->program, &self->flags, command);
    if (!df_write_all(STDOUT_FILENO, text.data, text.size) && errno != EPIPE)
        df_fail(&self->launch.status, DF_OUTSIDE, "cannot write to standard output: %s", strerror(errno));
    df_buffer_free(&text);
}

/* Otherwise a file of the job's own would get the number of one that is closed. Using these fails, as using that would.
 */
static void reserve_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* The usual limit of 1,024 is for programs that use `select`. Followed files and RocksDB's tables each take one. */
static void allow_more_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static int report(const df_status *status) {
    if (status->code != DF_OK) df_journal_tell_exit(status->code, status->message);
    return (int)status->code;
}

/* Before any supervisor, so that the port is the same after a restart, and a taken one is not tried again. */
static bool listen_if_asked(native_launch *self) {
    df_status *status = &self->launch.status;
    return !self->flags.http || (df_server_load(status) && df_listener_open(&self->listener, self->flags.http, status));
}

static int start(native_launch *self, int argc, char **argv) {
    df_launch *launch = &self->launch;
    const df_job_flags *flags = &self->flags;
    bool are_read = df_read_arguments(self->program, argc, argv, &launch->context.arena, &self->flags, &launch->status);
    df_journal_open(df_logs_as_json(flags), flags->quiet);
    if (!are_read || !listen_if_asked(self)) return report(&launch->status);
    int exit_status;
    int64_t heartbeat_timeout = flags->heartbeat_timeout < 0 ? 10 * DF_SECOND : flags->heartbeat_timeout;
    if (df_is_question(flags))
        print_answer(self, argv[0]);
    else if (flags->restarts &&
             !df_supervise(flags->restarts, heartbeat_timeout, df_journal_say, &self->restart_count, &exit_status))
        return exit_status;
    else
        self->program->launch(launch);
    return report(&launch->status);
}

int df_main(const df_program *program, int argc, char **argv) {
    /* A closed pipe or a size limit is then an error that the writer can report. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    reserve_standard_descriptors();
    allow_more_descriptors();
    native_launch self = {.launch.run = run, .program = program, .flags = DF_NO_FLAGS, .listener = DF_NO_LISTENER};
    int exit_status = start(&self, argc, argv);
    df_listener_close(&self.listener);
    df_status_clear(&self.launch.status);
    df_context_free(&self.launch.context);
    return exit_status;
}
