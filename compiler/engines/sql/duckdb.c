/* DuckDB, through its command line. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/engines/sql/sql_engine.h"
#include "compiler/native/process.h"

static const char how_to_install[] =
    "install its command line, version 1.4 or later, from https://duckdb.org/install or as "
    "duckdb-cli from conda-forge; then put it on the path, or name it in DUCKDB";

static const char *wanted_program(void) {
    const char *named = getenv("DUCKDB");
    return named && *named ? named : NULL;
}

static bool is_installed(df_arena *arena, df_status *status) {
    const char *named = wanted_program();
    if (process_find(arena, named ?: "duckdb")) return true;
    if (named)
        return df_fail(status, DF_OUTSIDE, "DUCKDB names %s, which is not a program\n  hint: %s", named,
                       how_to_install);
    return df_fail(status, DF_OUTSIDE, "DuckDB is not installed\n  hint: %s", how_to_install);
}

/* What does not fit in memory spills beside the database, so that is in the scratch folder, though it stays empty. */
static Words command(const EngineRun *run, const Launch *launch, const char *script) {
    df_arena *arena = run->arena;
    const char *settings = "SET max_expression_depth = 10000; SET autoinstall_known_extensions = false";
    if (launch->flags.parallelism)
        settings = df_arena_printf(arena, "%s; SET threads = %" PRId64, settings, launch->flags.parallelism);
    Words words = {0};
    words_add(arena, &words,
              WORDS(wanted_program() ?: "duckdb", "-init", "/dev/null", "-batch", "-bail",
                    df_arena_printf(arena, "%s/job.duckdb", run->scratch), "-c", settings, "-f", script));
    return words;
}

static const char *explain(df_arena *arena, const char *errors, bool *is_in_data) {
    static const char *const data_errors[] = {"Invalid Input Error: ", "Out of Range Error: ", "Conversion Error: "};
    for (size_t i = 0; i < DF_COUNT(data_errors); i++) {
        const char *found = strstr(errors, data_errors[i]);
        *is_in_data = found;
        if (found) return line_from(arena, found + strlen(data_errors[i]));
    }
    return line_from(arena, errors + strspn(errors, "\n"));
}

static const SqlShell shell = {&duckdb_dialect, "DuckDB", command, explain};

static void refuse(const Graph *graph, Diags *diags) { sql_engine_refuse(&shell, graph, diags); }

static bool emit(df_arena *arena, const Graph *graph, Words arguments, df_buffer *out, df_status *status) {
    return sql_engine_emit(&shell, arena, graph, arguments, out, status);
}

static bool run_job(EngineRun *run, df_status *status) { return sql_engine_run(&shell, run, status); }

const Engine duckdb_engine = {
    .name = "duckdb",
    .sees_all_input = true,
    .refuse = refuse,
    .is_installed = is_installed,
    .emit = emit,
    .run = run_job,
};
