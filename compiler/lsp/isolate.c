#include "compiler/lsp/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <dflow/status.h>

#include "runtime/base/files.h"

enum { MOST_SECONDS = 20 }; /* Of processor time, so that a busy machine makes no difference. */

static void lower_limit(int resource, rlim_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur <= most) return;
    limit.rlim_cur = most;
    setrlimit(resource, &limit);
}

static _Noreturn void be_child(IsolatedWork *work, void *argument, int descriptor) {
    lower_limit(RLIMIT_CPU, MOST_SECONDS);
    lower_limit(RLIMIT_CORE, 0);
    df_buffer out = {0};
    work(argument, &out);
    _exit(df_write_all(descriptor, out.data, out.size) ? DF_OK : DF_BAD_DATA);
}

static const char *describe_ending(df_arena *arena, int ending) {
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGXCPU) return "it took too long";
    if (WIFSIGNALED(ending)) return df_arena_printf(arena, "it was ended by a signal: %s", strsignal(WTERMSIG(ending)));
    if (WEXITSTATUS(ending) == DF_OUTSIDE) return "out of memory";
    return WEXITSTATUS(ending) ? df_arena_printf(arena, "it ended with status %d", WEXITSTATUS(ending)) : NULL;
}

const char *isolate(df_arena *arena, IsolatedWork *work, void *argument, df_buffer *out) {
    int ends[2], ending = 0;
    if (pipe2(ends, O_CLOEXEC) != 0) return strerror(errno);
    pid_t child = fork();
    int error = child < 0 ? errno : 0;
    if (child == 0) {
        close(ends[0]);
        be_child(work, argument, ends[1]);
    }
    close(ends[1]);
    if (!error && !df_read_all(ends[0], out)) error = errno;
    close(ends[0]);
    if (child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &ending, 0)) < 0) error = errno;
    return error ? strerror(error) : describe_ending(arena, ending);
}
