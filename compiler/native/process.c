#include "compiler/native/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/base/files.h"

static const int stop_signals[] = {SIGINT, SIGTERM};

/* Shared with the signal handler. */
static atomic_int stop_signal, running_child;
static int deferrals;

static bool is_program(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0;
}

const char *process_find(df_arena *arena, const char *name) {
    if (strchr(name, '/')) return is_program(name) ? name : NULL;
    const char *folders = getenv("PATH");
    if (!folders) folders = "/usr/local/bin:/usr/bin:/bin";
    for (;; folders++) {
        size_t size = strcspn(folders, ":");
        const char *path = df_path_join(arena, size ? df_arena_text(arena, folders, size) : ".", name);
        if (is_program(path)) return path;
        folders += size;
        if (!*folders) return NULL;
    }
}

static void pass_on_stop(int number) {
    stop_signal = number;
    pid_t child = running_child;
    if (child) kill(child, number);
}

/* A signal that we were started to ignore stays ignored. */
static void handle_stop(void (*handler)(int)) {
    for (size_t i = 0; i < DF_COUNT(stop_signals); i++) {
        struct sigaction before;
        sigaction(stop_signals[i], NULL, &before);
        if (before.sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
    }
}

static bool may_go_on(df_status *status) {
    return !stop_signal || df_fail(status, stop_signal == SIGINT ? DF_INTERRUPTED : DF_TERMINATED, "stopped");
}

void process_defer_stop(void) {
    if (!deferrals++) handle_stop(pass_on_stop);
}

bool process_allow_stop(df_status *status) {
    if (!--deferrals) handle_stop(SIG_DFL);
    return may_go_on(status);
}

/* Returns the error, or 0. */
static int spawn(df_arena *arena, const Process *process, int output, int errors, pid_t *child) {
    Words command = process->command;
    char **arguments = DF_NEW_ARRAY(arena, char *, command.count + 1);
    memcpy(arguments, command.items, command.count * sizeof *arguments);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    if (!process->is_in_foreground) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int error = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int await(Process *process, pid_t child, int output) {
    running_child = child;
    if (stop_signal) kill(child, stop_signal);
    int error = process->output && !df_read_all(output, process->output) ? errno : 0;
    int ending = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &ending, 0)) < 0) error = errno;
    running_child = 0;
    process->exit_status = WIFEXITED(ending) ? WEXITSTATUS(ending) : 0;
    process->signal = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
    return error;
}

static int spawn_and_await(df_arena *arena, Process *process, int errors) {
    int ends[2] = {-1, process->is_in_foreground ? STDOUT_FILENO : errors};
    if (process->output && pipe2(ends, O_CLOEXEC) != 0) return errno;
    signal(SIGCHLD, SIG_DFL); /* If it was inherited as ignored, there would be no exit status to wait for. */
    pid_t child;
    int error = spawn(arena, process, ends[1], errors, &child);
    if (process->output) close(ends[1]);
    if (!error) error = await(process, child, ends[0]);
    if (process->output) close(ends[0]);
    return error;
}

/* They go to a file, since a second pipe could fill while the first is read. */
static int run_keeping_errors(df_arena *arena, Process *process) {
    int errors = df_open_scratch_file();
    if (errors < 0) return errno;
    int error = spawn_and_await(arena, process, errors);
    if (!error && (lseek(errors, 0, SEEK_SET) < 0 || !df_read_all(errors, process->errors))) error = errno;
    close(errors);
    return error;
}

bool process_run(df_arena *arena, Process *process, df_status *status) {
    int error = process->errors ? run_keeping_errors(arena, process) : spawn_and_await(arena, process, STDERR_FILENO);
    if (!may_go_on(status)) return false;
    return !error || df_fail(status, DF_OUTSIDE, "cannot run `%s`: %s", process->command.items[0], strerror(error));
}
