#include "compiler/testing/suite.h"

#include <string.h>
#include <time.h>

#include "compiler/emit_c/expr.h"
#include "compiler/emit_c/program.h"
#include "compiler/native/process.h"
#include "compiler/testing/bench.h"
#include "compiler/testing/steps.h"

/* Tests that move time or restart need a plan for input that has no end. The others run the one for bounded input. */
typedef struct Setup {
    Tests tests;
    Graph *bench;
    const Plan *plan;
} Setup;

typedef struct SuiteWriter {
    df_arena *arena;
    Folder *folder;
    const Graph *pipeline;
    Setup setups[2]; /* By whether input is endless. */
    Tests tests;     /* Those that can run. */
} SuiteWriter;

static Emitter *new_emitter(const SuiteWriter *writer) { return emitter_new(writer->arena, writer->setups[0].bench); }

static Emitter *emit_suite(const SuiteWriter *writer) {
    Emitter *out = new_emitter(writer);
    const char *programs[DF_COUNT(writer->setups)] = {0}, *tests = c_name(out, "tests", "suite");
    for (size_t i = 0; i < DF_COUNT(programs); i++)
        if (writer->setups[i].tests.count) programs[i] = emit_program(out, writer->setups[i].plan);
    emit_begin(out);
    emit_open(out, "static const df_test_plan %s[] =", tests);
    vec_each (test, writer->tests) {
        bool is_endless = test_is_endless(*test);
        emit_line(out, "%s,",
                  emit_test(out, writer->folder, writer->pipeline, writer->setups[is_endless].bench,
                            programs[is_endless], *test));
    }
    emit_close(out, ";");
    emit_end(out);
    emit_begin(out);
    emit_line(out, "int main(int argc, char **argv) { return df_test_main(%s, %zu, argc, argv); }", tests,
              writer->tests.count);
    emit_end(out);
    return out;
}

static void draft_expr(Emitter *draft, const IrExpr *expr) {
    emit_begin(draft);
    emit_expr(draft, expr);
    emit_fault_label(draft);
    emit_end(draft);
}

static void discard(Emitter *draft) {
    df_buffer text = {0};
    emitter_finish(draft, &text);
    df_buffer_free(&text);
}

static bool needs_no_other_param(const SuiteWriter *writer, Emitter *suite, const Requirement *requirement) {
    Emitter *draft = new_emitter(writer);
    draft_expr(draft, requirement->condition);
    draft_expr(draft, requirement->message);
    bool needs_other = false;
    vec_each (global, writer->pipeline->globals)
        needs_other |= emitter_uses_global(draft, *global) && !emitter_uses_global(suite, *global);
    discard(draft);
    return !needs_other;
}

/* A test need not give a param that only a connector reads, such as a path. A draft of the C shows what is read. */
static void add_needed_globals(const SuiteWriter *writer) {
    const Graph *pipeline = writer->pipeline;
    Emitter *draft = emit_suite(writer);
    for (size_t i = pipeline->globals.count; i-- > 0;) {
        const IrGlobal *global = pipeline->globals.items[i];
        if (global->value && emitter_uses_global(draft, global)) draft_expr(draft, global->value);
    }
    Graph *bench = writer->setups[0].bench;
    vec_each (global, pipeline->globals)
        if (emitter_uses_global(draft, *global)) vec_push(writer->arena, &bench->globals, *global);
    vec_each (requirement, pipeline->requirements)
        if (fold(writer->folder, requirement->condition).outcome != FOLD_VALUE &&
            needs_no_other_param(writer, draft, requirement))
            vec_push(writer->arena, &bench->requirements, *requirement);
    writer->setups[1].bench->globals = bench->globals;
    writer->setups[1].bench->requirements = bench->requirements;
    discard(draft);
}

Suite suite_compile(df_arena *arena, const Graph *pipeline, Diags *diags) {
    Suite suite = {0};
    SuiteWriter writer = {.arena = arena, .folder = folder_new(arena, pipeline->types), .pipeline = pipeline};
    vec_each (test, pipeline->tests) {
        const char *refusal = test_refusal(arena, writer.folder, test);
        vec_push(arena, &suite.tests, (SuiteTest){test, refusal, writer.tests.count});
        if (refusal) continue;
        vec_push(arena, &writer.tests, test);
        vec_push(arena, &writer.setups[test_is_endless(test)].tests, test);
    }
    for (size_t is_endless = 0; is_endless < DF_COUNT(writer.setups) && !diags->error_count; is_endless++) {
        Setup *setup = &writer.setups[is_endless];
        setup->bench = bench_graph(arena, pipeline, setup->tests, is_endless);
        setup->plan = plan_graph(arena, setup->bench, writer.folder);
    }
    if (diags->error_count || !writer.tests.count) return suite;
    add_needed_globals(&writer);
    suite.program = c_program_finish(emit_suite(&writer), pipeline);
    return suite;
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void explain_ending(const Process *process, df_buffer *report) {
    if (report->size && report->data[report->size - 1] != '\n') df_buffer_append_text(report, "\n");
    if (process->signal)
        df_buffer_printf(report, "it was ended by a signal: %s\n", strsignal(process->signal));
    else if (process->exit_status && (process->exit_status != DF_BAD_DATA || !report->size))
        df_buffer_printf(report, "it ended with exit status %d\n", process->exit_status);
}

bool suite_run_test(df_arena *arena, const char *binary, const SuiteTest *test, TestResult *result, df_status *status) {
    Span span = test->test->span;
    *result = (TestResult){span.file->path, test->test->title, span_line(span), VERDICT_NOT_RUN, test->refusal, 0};
    if (test->refusal) return true;
    df_buffer report = {0};
    Process process = {.command = WORDS(binary, df_arena_printf(arena, "%zu", test->number)), .output = &report};
    double start = seconds_now();
    bool started = process_run(arena, &process, status);
    result->seconds = seconds_now() - start;
    result->verdict = process_succeeded(&process) ? VERDICT_PASSED : VERDICT_FAILED;
    explain_ending(&process, &report);
    result->report = df_arena_text(arena, report.data, report.size);
    df_buffer_free(&report);
    return started;
}
