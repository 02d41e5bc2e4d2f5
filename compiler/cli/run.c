#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/job_program.h"
#include "compiler/engines/choice/auto.h"
#include "compiler/engines/native.h"

/* Returns only after a failure. */
static int become_job(const EngineRun *job) {
    df_arena *arena = job->arena;
    df_status status = {0};
    const char *binary = native_binary(arena, job->graph, &status);
    if (!binary) return command_finish(&status);
    Words arguments = {0};
    vec_push(arena, &arguments, job->command);
    words_add(arena, &arguments, job->arguments);
    vec_push(arena, &arguments, NULL);
    execv(binary, (char *const *)arguments.items);
    return command_fail(DF_OUTSIDE, "cannot start %s: %s", binary, strerror(errno));
}

static int run_on_best(df_arena *arena, const EngineRun *job) {
    int exit_status = job_check_engine(arena, job->graph, &native_engine);
    if (exit_status) return exit_status;
    df_status status = {0};
    bool is_left_to_native;
    return run_automatically(job, &is_left_to_native, &status) && is_left_to_native ? become_job(job)
                                                                                    : command_finish(&status);
}

/* The job reads its own flags, but this one must be known before it is built. */
static bool asks_for_json_log(Words arguments) {
    bool is_json = false;
    for (size_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.items[i], *next = i + 1 < arguments.count ? arguments.items[i + 1] : "";
        if (strncmp(argument, "--log-format", strlen("--log-format")) == 0)
            is_json =
                !strcmp(argument, "--log-format=json") || (!strcmp(argument, "--log-format") && !strcmp(next, "json"));
    }
    return is_json;
}

static int run(df_arena *arena, Words operands, const char *engine_name, const char *cluster, Words allowed) {
    if (asks_for_json_log(operands)) messages_become_json();
    const Engine *engine = engine_named(engine_name);
    if (cluster && !(engine && engine->has_clusters))
        return command_fail(DF_BAD_USAGE, "`--cluster` goes with `--engine spark` or `--engine flink`");
    EngineRun job;
    int exit_status = job_load_run(arena, "run", operands, allowed, &job);
    if (exit_status) return exit_status;
    job.cluster = cluster;
    if (!engine) return run_on_best(arena, &job);
    exit_status = job_check_engine(arena, job.graph, engine);
    if (exit_status) return exit_status;
    if (engine == &native_engine) return become_job(&job);
    df_status status = {0};
    engine_run(engine, &job, &status);
    return command_finish(&status);
}

int command_run(int argc, char **argv) {
    const char *engine = "native", *cluster = NULL;
    Words allowed = {0}, operands;
    const Option options[] = {
        {"--engine", .choices = (const char *[]){"native", "duckdb", "spark", "flink", "auto", NULL}, .value = &engine,
         .help = "What runs it; `auto` chooses, and says why"},
        {"--cluster", .value_name = "ADDRESS", .value = &cluster, .help = "Spark's master or Flink's JobManager"},
        allow_option(&allowed),
    };
    const Usage usage = {.operands = "FILE [OPTION...] [name=value...] [JOB FLAG...]",
                         .description = "Builds a pipeline into a cache and runs it.\n"
                                        "`dflow run FILE --help` lists its params too.",
                         .least_operands = 1,
                         .most_operands = SIZE_MAX,
                         .options = options,
                         .option_count = DF_COUNT(options),
                         .keeps_unknown = true,
                         .lists_job_flags = true};
    df_arena arena = {0};
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &operands, &exit_status))
        exit_status = run(&arena, operands, engine, cluster, allowed);
    df_arena_free(&arena);
    return exit_status;
}
