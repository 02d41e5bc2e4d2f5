#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/job_program.h"
#include "compiler/native/cache.h"
#include "runtime/base/files.h"

/* The job's flags and params may stand before it, as in `dflow run -p 2 job.dflow`. */
static const char *const *find_pipeline(Words operands) {
    if (*operands.items[0] != '-' && !strchr(operands.items[0], '=')) return operands.items;
    vec_each (operand, operands)
        if (**operand != '-' && df_path_ends_with(*operand, ".dflow")) return operand;
    return NULL;
}

/* Returns only after a failure. */
static int become_job(df_arena *arena, const char *binary, Words operands, const char *const *pipeline) {
    Words arguments = {0};
    vec_push(arena, &arguments, df_arena_printf(arena, "dflow run %s", *pipeline)); /* For the job's `--help`. */
    vec_each (operand, operands)
        if (operand != pipeline) vec_push(arena, &arguments, *operand);
    vec_push(arena, &arguments, NULL);
    execv(binary, (char *const *)arguments.items);
    return command_fail(DF_OUTSIDE, "cannot start %s: %s", binary, strerror(errno));
}

static int run(df_arena *arena, Words operands, const char *engine, Words allowed) {
    if (strcmp(engine, "native") != 0) return command_fail(DF_BAD_USAGE, "`--engine %s` is not supported yet", engine);
    const char *const *pipeline = find_pipeline(operands);
    if (!pipeline) return command_fail(DF_BAD_USAGE, "no pipeline is named: dflow run FILE [name=value...]");
    JobProgram job;
    int exit_status = job_program_load(arena, *pipeline, allowed, &job);
    if (exit_status) return exit_status;
    df_status status = {0};
    const char *binary = cached_binary(arena, &job.c, &status);
    return binary ? become_job(arena, binary, operands, pipeline) : command_finish(&status);
}

int command_run(int argc, char **argv) {
    const char *engine = "native";
    Words allowed = {0}, operands;
    const Option options[] = {
        {"--engine", .choices = (const char *[]){"native", "duckdb", "spark", "flink", "auto", NULL}, .value = &engine,
         .help = "What runs it; only the first is supported yet"},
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
        exit_status = run(&arena, operands, engine, allowed);
    df_arena_free(&arena);
    return exit_status;
}
