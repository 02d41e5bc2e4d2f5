/* Spark, through its `spark-sql` shell. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/engines/sql/sql_engine.h"
#include "compiler/native/process.h"
#include "runtime/base/cores.h"
#include "runtime/base/files.h"

static const char how_to_install[] =
    "unpack Spark 4 from https://spark.apache.org/downloads.html and name its folder in "
    "SPARK_HOME; it needs Java 17 or later";

static const char *home(void) {
    const char *named = getenv("SPARK_HOME");
    return named && *named ? named : NULL;
}

static const char *program(df_arena *arena) {
    return home() ? df_path_join(arena, home(), "bin/spark-sql") : "spark-sql";
}

static bool is_installed(df_arena *arena, df_status *status) {
    if (process_find(arena, program(arena))) return true;
    if (home())
        return df_fail(status, DF_OUTSIDE, "SPARK_HOME names %s, which has no bin/spark-sql\n  hint: %s", home(),
                       how_to_install);
    return df_fail(status, DF_OUTSIDE, "Spark is not installed\n  hint: %s", how_to_install);
}

static void add_settings(df_arena *arena, Words *command, Words settings) {
    vec_each (setting, settings) words_add(arena, command, WORDS("--conf", *setting));
}

static void stay_on_this_machine(const EngineRun *run, const Launch *launch, Words *command) {
    df_arena *arena = run->arena;
    int64_t threads = launch->flags.parallelism ?: df_core_count();
    add_settings(arena, command,
                 WORDS(df_arena_printf(arena, "spark.master=local[%" PRId64 "]", threads),
                       df_arena_printf(arena, "spark.sql.shuffle.partitions=%" PRId64, threads),
                       df_arena_printf(arena, "spark.local.dir=%s", run->scratch), "spark.ui.enabled=false",
                       "spark.driver.host=127.0.0.1", "spark.driver.bindAddress=127.0.0.1"));
}

/* The catalog is kept in memory, or Spark would leave one in the working directory. The staged files are on the
 * machine's own file system, whatever the cluster's default. */
static Words command(const EngineRun *run, const Launch *launch, const char *script) {
    df_arena *arena = run->arena;
    Words words = {0};
    words_add(arena, &words, WORDS(program(arena), "--name", df_path_name(run->graph->file->path)));
    add_settings(arena, &words,
                 WORDS("spark.sql.catalogImplementation=in-memory", "spark.hadoop.fs.defaultFS=file:///",
                       df_arena_printf(arena, "spark.sql.warehouse.dir=%s/warehouse", run->scratch),
                       "spark.sql.maxPlanStringLength=1024"));
    if (run->cluster)
        words_add(arena, &words, WORDS("--master", run->cluster));
    else
        stay_on_this_machine(run, launch, &words);
    words_add(arena, &words, WORDS("-S", "-f", script));
    return words;
}

static const char *start_of_line(const char *text, const char *at) {
    while (at > text && at[-1] != '\n') at--;
    return at;
}

/* SQLSTATE 22xxx is a fault in the data, and P0001 one that the script raised. */
static const char *explain(df_arena *arena, const char *errors, bool *is_in_data) {
    const char *found = strstr(errors, "SQLSTATE: 22") ?: strstr(errors, "SQLSTATE: P0001");
    *is_in_data = found;
    if (!found) found = strstr(errors, "SQLSTATE: ") ?: strstr(errors, "Exception") ?: strstr(errors, "Error");
    if (!found) return line_from(arena, start_of_line(errors, errors + strlen(errors) - (*errors != '\0')));
    const char *line = line_from(arena, start_of_line(errors, found));
    return strchr(line, '[') ?: line;
}

static const SqlShell shell = {&spark_dialect, "Spark", command, explain};

static void refuse(const Graph *graph, Diags *diags) { sql_engine_refuse(&shell, graph, diags); }

static bool emit(df_arena *arena, const Graph *graph, Words arguments, df_buffer *out, df_status *status) {
    return sql_engine_emit(&shell, arena, graph, arguments, out, status);
}

static bool run_job(EngineRun *run, df_status *status) { return sql_engine_run(&shell, run, status); }

const Engine spark_engine = {
    .name = "spark",
    .sees_all_input = true,
    .has_clusters = true,
    .refuse = refuse,
    .is_installed = is_installed,
    .emit = emit,
    .run = run_job,
};
