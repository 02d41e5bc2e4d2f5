#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/job_program.h"
#include "compiler/engines/native.h"
#include "runtime/base/files.h"

/* The job's flags and params may stand before it, as in `dflow run -p 2 job.dflow`. */
static const char *const *find_pipeline(Words operands) {
    if (*operands.items[0] != '-' && !strchr(operands.items[0], '=')) return operands.items;
    vec_each (operand, operands)
        if (**operand != '-' && df_path_ends_with(*operand, ".dflow")) return operand;
    return NULL;
}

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

static int run(df_arena *arena, Words operands, const char *engine_name, const char *cluster, Words allowed) {
    const Engine *engine = engine_named(engine_name);
    if (!engine) return command_fail(DF_BAD_USAGE, "`--engine %s` is not supported yet", engine_name);
    const char *const *pipeline = find_pipeline(operands);
    if (!pipeline) return command_fail(DF_BAD_USAGE, "no pipeline is named: dflow run FILE [name=value...]");
    EngineRun job = {arena, .command = df_arena_printf(arena, "dflow run %s", *pipeline), .cluster = cluster};
    vec_each (operand, operands)
        if (operand != pipeline) vec_push(arena, &job.arguments, *operand);
    int exit_status = job_load(arena, *pipeline, allowed, &job.graph);
    if (!exit_status) exit_status = job_check_engine(arena, job.graph, engine);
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
         .help = "What runs it"},
        {"--cluster", .value_name = "ADDRESS", .value = &cluster, .help = "Spark's master or Flink's JobManager"},
        allow_option(&allowed),
    };
    const Usage usage = {.operands = "FILE [OPTION...] [name=value...] [JOB FLAG...]",
                         .description = "Builds a pipeline into a cache and runs it.\n"
                                        "`dflow run FILE --help` lists its params and the flags of a job.",
                         .least_operands = 1,
                         .most_operands = SIZE_MAX,
                         .options = options,
                         .option_count = DF_COUNT(options),
                         .keeps_unknown = true};
    df_arena arena = {0};
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &operands, &exit_status))
        exit_status = run(&arena, operands, engine, cluster, allowed);
    df_arena_free(&arena);
    return exit_status;
}
