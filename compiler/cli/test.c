#include <stdio.h>
#include <string.h>

#include "compiler/cli/commands.h"
#include "compiler/cli/front_end.h"
#include "compiler/native/cache.h"
#include "compiler/native/compile.h"
#include "compiler/testing/junit.h"
#include "runtime/base/files.h"

typedef struct TestRun {
    df_arena *arena;
    RuleSet allowed;
    TestResults results;
    int exit_status; /* The highest so far. */
} TestRun;

static const char *copy_text(df_arena *arena, const char *text) { return df_arena_text(arena, text, strlen(text)); }

static void note_status(TestRun *run, int exit_status) {
    if (exit_status > run->exit_status) run->exit_status = exit_status;
}

static bool was_stopped(const TestRun *run) { return run->exit_status >= DF_INTERRUPTED; }

static void print_result(const TestResult *result) {
    printf("  %-5s %s\n", result->verdict == VERDICT_PASSED ? "ok" : "FAIL", result->title);
    for (const char *line = result->report; *line; line += strspn(line, "\n")) {
        size_t size = strcspn(line, "\n");
        printf("        %.*s\n", (int)size, line);
        line += size;
    }
    fflush(stdout);
}

/* The result outlives its file's arena. */
static void keep_result(TestRun *run, TestResult result) {
    result.path = copy_text(run->arena, result.path);
    result.title = copy_text(run->arena, result.title);
    result.report = copy_text(run->arena, result.report);
    vec_push(run->arena, &run->results, result);
    if (result.verdict != VERDICT_PASSED) note_status(run, DF_BAD_DATA);
}

static int run_suite(TestRun *run, df_arena *arena, const char *path, const Suite *suite) {
    df_status status = {0};
    const char *binary = suite->program.text ? cached_binary(arena, &suite->program, &status) : NULL;
    if (status.code == DF_OK && suite->tests.count) puts(path);
    vec_each (test, suite->tests) {
        TestResult result;
        if (status.code != DF_OK || !suite_run_test(arena, binary, test, &result, &status)) break;
        print_result(&result);
        keep_result(run, result);
    }
    return command_finish(&status);
}

/* Returns the exit status of whatever kept its tests from running. */
static int run_file(TestRun *run, df_arena *arena, const char *path) {
    const Graph *graph;
    int exit_status = front_end_load(arena, path, PURPOSE_TEST, run->allowed, &graph);
    if (exit_status) return exit_status;
    Diags diags = {.arena = arena};
    Suite suite = suite_compile(arena, graph, &diags);
    return diags.error_count ? front_end_print(&diags) : run_suite(run, arena, path, &suite);
}

static void test_file(TestRun *run, const char *path) {
    df_arena arena = {0};
    int exit_status = run_file(run, &arena, path);
    df_arena_free(&arena);
    if (!exit_status) return;
    note_status(run, exit_status);
    const char *report = "the file could not be built; the reasons are on standard error\n";
    keep_result(run, (TestResult){path, "(build)", 1, VERDICT_NOT_RUN, report, 0});
}

static int save_junit(const char *path, TestResults results) {
    df_buffer xml = {0};
    df_status status = {0};
    junit_write(&xml, results);
    save_file(path, xml.data, xml.size, false, &status);
    df_buffer_free(&xml);
    return command_finish(&status);
}

static int test_paths(df_arena *arena, Words paths, Words allowed, const char *junit) {
    if (junit && df_path_ends_with(junit, ".dflow"))
        return command_fail(DF_BAD_USAGE, "`--junit` names the report to write, and %s would be a source file", junit);
    TestRun run = {.arena = arena};
    Words files = {0};
    int exit_status = front_end_allowed_rules(allowed, &run.allowed);
    if (!exit_status) exit_status = front_end_find_files(arena, paths, &files);
    if (exit_status) return exit_status;
    vec_each (file, files)
        if (!was_stopped(&run)) test_file(&run, *file);
    if (was_stopped(&run)) return run.exit_status;

    size_t passed = count_verdicts(run.results, VERDICT_PASSED);
    if (!run.results.count) fputs("warning: there are no tests\n", stderr);
    printf("%zu passed, %zu failed\n", passed, run.results.count - passed);
    if (junit) note_status(&run, save_junit(junit, run.results));
    return run.exit_status;
}

int command_test(int argc, char **argv) {
    const char *junit = NULL;
    Words allowed = {0}, operands;
    const Option options[] = {
        {"--junit", .value_name = "FILE", .value = &junit, .help = "Also write the results as JUnit XML"},
        allow_option(&allowed),
    };
    const Usage usage = {.operands = "PATH... [OPTION...]",
                         .description = "Runs the `test` blocks of these files, and of the files under these folders.",
                         .least_operands = 1,
                         .most_operands = SIZE_MAX,
                         .options = options,
                         .option_count = DF_COUNT(options)};
    df_arena arena = {0};
    int exit_status;
    if (options_parse(&arena, &usage, argc, argv, &operands, &exit_status))
        exit_status = test_paths(&arena, operands, allowed, junit);
    df_arena_free(&arena);
    return exit_status;
}
