#include <string.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/job_program.h"
#include "compiler/engines/verify/verify.h"

static int read_engines(df_arena *arena, const char *names, Engines *chosen) {
    for (const char *next = names; next; next = strchr(next, ',') ? strchr(next, ',') + 1 : NULL) {
        const char *name = df_arena_text(arena, next, strcspn(next, ","));
        if (!engine_named(name))
            return command_fail(DF_BAD_USAGE, "`--engines` takes native, duckdb, spark and flink, not `%s`", name);
        vec_push(arena, chosen, engine_named(name));
    }
    if (names && chosen->count < 2)
        return command_fail(DF_BAD_USAGE, "`--engines` takes two or more, as in `--engines native,duckdb`");
    return DF_OK;
}

static int compare_engines(df_arena *arena, Words operands, const char *names, Words allowed) {
    Engines chosen = {0};
    EngineRun job;
    int exit_status = read_engines(arena, names, &chosen);
    if (!exit_status) exit_status = job_load_run(arena, "verify", operands, allowed, &job);
    if (exit_status) return exit_status;
    df_status status = {0};
    verify(&job, chosen, &status);
    return command_finish(&status);
}

int command_verify(int argc, char **argv) {
    const char *names = NULL;
    Words allowed = {0}, operands;
    const Option options[] = {
        {"--engines", .value_name = "A,B", .value = &names,
         .help = "By default, all that are installed and can run it"},
        allow_option(&allowed),
    };
    const Usage usage = {.operands = "FILE [OPTION...] [name=value...]",
                         .description = "Runs a pipeline on several engines, and shows the rows that differ.\n"
                                        "Its input must be bounded. Nothing is written to its sinks.",
                         .least_operands = 1,
                         .most_operands = SIZE_MAX,
                         .options = options,
                         .option_count = DF_COUNT(options),
                         .keeps_unknown = true};
    df_arena arena = {0};
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &operands, &exit_status))
        exit_status = compare_engines(&arena, operands, names, allowed);
    df_arena_free(&arena);
    return exit_status;
}
