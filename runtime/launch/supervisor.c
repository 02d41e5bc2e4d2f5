#include "runtime/launch/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "runtime/base/fatal.h"
#include "runtime/base/threads.h"

enum { BEATS_PER_TIMEOUT = 5, FIRST_BACK_OFF_MILLIS = 250, LONGEST_BACK_OFF_MILLIS = 30000, HEALTHY_SECONDS = 60 };

typedef struct supervisor {
    int beat_millis;
    int signals; /* A signalfd. */
    sigset_t mask_before;
    int stop_signal; /* Or 0. */
    pid_t child;
    int heartbeat; /* The pipe's end in this process. */
} supervisor;

static void *beat(void *argument) {
    const supervisor *self = argument;
    while (write(self->heartbeat, "", 1) >= 0 || errno == EAGAIN) poll(NULL, 0, self->beat_millis);
    return NULL;
}

static void become_job(supervisor self, pid_t parent) {
    static supervisor beating;
    beating = self;
    close(self.signals);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(DF_TERMINATED);
    pthread_t thread;
    df_status status = {0};
    if (!df_start_thread(&thread, beat, &beating, &status)) df_give_up(status.message, 0);
    pthread_detach(thread);
    sigprocmask(SIG_SETMASK, &self.mask_before, NULL);
}

/* A Ctrl-C from the terminal has reached the child too, which would take a second one for impatience. */
static void take_signal(supervisor *self) {
    struct signalfd_siginfo signal;
    if (read(self->signals, &signal, sizeof signal) != sizeof signal) return;
    self->stop_signal = (int)signal.ssi_signo;
    if (self->child > 0 && signal.ssi_code != SI_KERNEL) kill(self->child, self->stop_signal);
}

/* Counting silent turns, rather than reading the clock, lets the supervisor itself be suspended. False after a silence.
 */
static bool watch_child(supervisor *self) {
    for (int silent_turns = 0; silent_turns < BEATS_PER_TIMEOUT;) {
        struct pollfd polled[] = {{.fd = self->heartbeat, .events = POLLIN}, {.fd = self->signals, .events = POLLIN}};
        silent_turns += poll(polled, DF_COUNT(polled), self->beat_millis) == 0;
        if (polled[1].revents) take_signal(self);
        if (!polled[0].revents) continue;
        char beats[64];
        if (read(self->heartbeat, beats, sizeof beats) == 0) return true;
        silent_turns = 0;
    }
    return false;
}

/* Returns why it should be started again, or NULL. */
static const char *await_child(supervisor *self, int *exit_status) {
    bool was_silent = !watch_child(self);
    if (was_silent) kill(self->child, SIGKILL);
    int outcome = 0;
    TEMP_FAILURE_RETRY(waitpid(self->child, &outcome, 0));
    close(self->heartbeat);
    self->child = 0;
    *exit_status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : DF_OUTSIDE;
    if (was_silent) return "missed its heartbeat";
    if (WIFEXITED(outcome)) return *exit_status == DF_OUTSIDE ? "failed" : NULL;
    if (WTERMSIG(outcome) != SIGINT && WTERMSIG(outcome) != SIGTERM) return "crashed";
    *exit_status = 128 + WTERMSIG(outcome);
    return NULL;
}

static bool open_signals(supervisor *self) {
    sigset_t stopping = df_block_stop_signals(&self->mask_before);
    signal(SIGCHLD, SIG_DFL);
    return (self->signals = signalfd(-1, &stopping, SFD_CLOEXEC)) >= 0;
}

/* As `fork`. */
static pid_t start_child(supervisor *self) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return -1;
    pid_t parent = getpid();
    self->child = fork();
    close(ends[self->child != 0]);
    self->heartbeat = ends[self->child == 0];
    if (self->child == 0) become_job(*self, parent);
    return self->child;
}

bool df_supervise(int64_t restarts, int64_t heartbeat_timeout, df_log *log, int64_t *restart_count, int *exit_status) {
    int64_t beat_millis = df_greatest(1, df_least(heartbeat_timeout / 1000 / BEATS_PER_TIMEOUT, INT32_MAX));
    supervisor self = {.beat_millis = (int)beat_millis};
    bool can_start = open_signals(&self);
    for (int64_t restart = 1, back_off = FIRST_BACK_OFF_MILLIS; can_start && !self.stop_signal; restart++) {
        time_t started_at = time(NULL);
        *restart_count = restart - 1;
        pid_t child = start_child(&self);
        if (child == 0) return true;
        if (!(can_start = child > 0)) break;
        const char *reason = await_child(&self, exit_status);
        if (!reason || self.stop_signal) return false;
        if (restart > restarts) {
            df_say(log, DF_WARNING, "the job %s, and has no restart left", reason);
            return false;
        }
        if (time(NULL) - started_at >= HEALTHY_SECONDS) back_off = FIRST_BACK_OFF_MILLIS;
        df_say(log, DF_WARNING, "the job %s; restart %" PRId64 " of %" PRId64 " in %" PRId64 "ms", reason, restart,
               restarts, back_off);
        if (poll(&(struct pollfd){.fd = self.signals, .events = POLLIN}, 1, (int)back_off) > 0) take_signal(&self);
        back_off = df_least(2 * back_off, LONGEST_BACK_OFF_MILLIS);
    }
    if (!can_start) df_say(log, DF_WARNING, "cannot start the job: %s", strerror(errno));
    *exit_status = can_start ? 128 + self.stop_signal : DF_OUTSIDE;
    return false;
}
