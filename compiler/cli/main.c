#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/options.h"
#include "runtime/base/files.h"
#include "runtime/base/nearest.h"

/* The passes recurse as deeply as the limits on source allow. Only the pages that are touched cost anything. */
enum { STACK_BYTES = 512 << 20, LEAST_STACK_BYTES = 8 << 20 };

typedef struct Command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} Command;

static const Command commands[] = {
    {"run", "Build a pipeline into a cache and run it", command_run},
    {"build", "Compile a pipeline to a native binary", command_build},

    {"check", "Find the mistakes in pipelines without running them", command_check},
    {"explain", "Describe a rule of `check`, with a wrong and a right example", command_explain},
    {"fmt", "Format pipelines", command_fmt},
    {"infer", "Print a pipeline that reads a sample file", command_infer},
    {"lsp", "Serve an editor over the Language Server Protocol", command_lsp},

    {"test", "Run the tests written in pipelines", command_test},
    {"verify", "Run a pipeline on several engines and compare the rows", command_verify},

    {"plan", "Show how a pipeline will run", command_plan},
    {"state", "List checkpoints, or print the state in one", command_state},
};

typedef struct Invocation {
    const Command *command;
    int argc;
    char **argv;
    int exit_status;
} Invocation;

static void print_help(FILE *stream) {
    fputs("dflow compiles stream pipelines to native binaries.\n\nUsage: dflow COMMAND [ARGUMENT...]\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < DF_COUNT(commands); i++)
        fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\n`dflow COMMAND --help` describes one command, and `dflow --version` prints the version.\n", stream);
}

static const Command *find_command(const char *name) {
    for (size_t i = 0; i < DF_COUNT(commands); i++)
        if (!strcmp(name, commands[i].name)) return &commands[i];
    return NULL;
}

static int refuse_unknown(const char *name) {
    if (df_path_ends_with(name, ".dflow"))
        return command_fail(DF_BAD_USAGE, "a command comes first; did you mean `dflow run %s`?", name);
    df_nearest nearest = df_nearest_to_text(name);
    for (size_t i = 0; i < DF_COUNT(commands); i++) df_nearest_offer_text(&nearest, commands[i].name);
    df_nearest_offer_text(&nearest, "--help");
    df_nearest_offer_text(&nearest, "--version");
    if (nearest.best) return command_fail(DF_BAD_USAGE, "unknown command `%s`; did you mean `%s`?", name, nearest.best);
    return command_fail(DF_BAD_USAGE, "unknown command `%s`; `dflow --help` lists them", name);
}

static void *invoke(void *argument) {
    Invocation *invocation = argument;
    invocation->exit_status = invocation->command->run(invocation->argc, invocation->argv);
    return NULL;
}

/* Signals go to the command's thread meanwhile, so that it knows of a Ctrl-C before it sees the C compiler die of it.
 */
static void await_command(pthread_t thread) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_join(thread, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static int run_on_large_stack(Invocation invocation) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_t thread;
    int error = EAGAIN;
    for (size_t size = STACK_BYTES; error && size >= LEAST_STACK_BYTES; size /= 2) { /* Address space may be limited. */
        pthread_attr_setstacksize(&attributes, size);
        error = pthread_create(&thread, &attributes, invoke, &invocation);
    }
    pthread_attr_destroy(&attributes);
    if (error) return command_fail(DF_OUTSIDE, "cannot start a thread: %s", strerror(error));
    await_command(thread);
    return invocation.exit_status;
}

/* `argv[0]` is the command's name. */
static int dispatch(int argc, char **argv) {
    const char *name = argv[0];
    if (!strcmp(name, "help") && argc > 1) return dispatch(2, (char *[]){argv[1], "--help", NULL});
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_help(stdout);
        return DF_OK;
    }
    if (!strcmp(name, "--version") || !strcmp(name, "-V")) {
        puts("dflow " DFLOW_VERSION);
        return DF_OK;
    }
    const Command *command = find_command(name);
    if (!command) return refuse_unknown(name);
    return run_on_large_stack((Invocation){.command = command, .argc = argc, .argv = argv});
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return DF_BAD_USAGE;
    }
    int exit_status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout)) return exit_status;
    return command_fail(DF_OUTSIDE, "cannot write to standard output: %s", strerror(errno ? errno : EIO));
}
