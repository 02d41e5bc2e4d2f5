/* Runs one test. Each has a process of its own, so that nothing, not even a crash in the user's C, reaches the next. */
#include <assert.h>
#include <dflow/parse.h>
#include <dflow/strings.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/cores.h"
#include "runtime/hosts/threads/threads.h"
#include "runtime/testing/difference.h"
#include "runtime/testing/feed.h"
#include "runtime/testing/probe.h"

struct df_test {
    df_launch launch;
    const df_program *program;
    const df_test_plan *plan;
    const df_job_plan *job;
    df_feed *feeds; /* By stage. A source that is read in two passes has two. */
    df_buffer report;
    bool has_failed;
};

static bool has_port(df_settings settings, int64_t port) {
    return *DF_SETTING(settings, "port", DF_INT, int64_t) == port;
}

static df_feed *feed_at(df_test *test, uint32_t stage, int64_t port) {
    const df_stage_plan *plan = &test->job->stages[stage];
    return plan->calls == &df_source_stage && has_port(plan->source.settings, port) ? &test->feeds[stage] : NULL;
}

void df_test_give_param(df_test *test, const char *name) {
    for (size_t i = 0; i < test->program->param_count; i++)
        test->program->params[i].given |= !strcmp(test->program->params[i].name, name);
}

void df_test_give_rows(df_test *test, int64_t port, df_list rows) {
    for (uint32_t i = 0; i < test->job->stage_count; i++) {
        df_feed *feed = feed_at(test, i, port);
        if (feed) df_feed_add_rows(feed, test->job->stages[i].source.row, rows);
    }
}

void df_test_give_raw(df_test *test, int64_t port, df_list lines, bool keeps_unreadable) {
    for (uint32_t i = 0; i < test->job->stage_count; i++) {
        df_feed *feed = feed_at(test, i, port);
        if (!feed) continue;
        df_feed_add_lines(feed, lines);
        feed->keeps_unreadable = keeps_unreadable;
    }
}

bool df_test_finish(df_test *test) {
    df_arena *arena = &test->launch.context.arena;
    df_status *status = &test->launch.status;
    df_job_plan job = *test->job;
    df_stage_plan *stages = DF_NEW_ARRAY(arena, df_stage_plan, job.stage_count);
    for (uint32_t i = 0; i < job.stage_count; i++) {
        stages[i] = job.stages[i];
        bool is_source = stages[i].calls == &df_source_stage;
        if (is_source && !df_feed_connect(&test->feeds[i], &stages[i].source, arena, status)) return false;
    }
    job.stages = stages;
    /* Not the number of cores, so that a test means the same on every machine. */
    uint32_t parallelism = job.parallelism ? (uint32_t)job.parallelism : 1;
    df_threads_options options = {.execution = {.parallelism = parallelism, .chunk_bytes = DF_DEFAULT_CHUNK_BYTES},
                                  .most_threads = df_core_count()};
    return !job.stage_count || df_run_on_threads(&job, options, &test->report, status);
}

static const df_probe *probe_at(const df_test *test, int64_t port) {
    const df_stage_plan *stage = test->job->stages;
    while (!df_probe_of(stage) || !has_port(stage->sink.settings, port)) stage++;
    return df_probe_of(stage);
}

static df_compared_rows expected_rows(df_arena *arena, const df_type *type, df_list list) {
    df_compared_rows rows = {DF_NEW_ARRAY(arena, df_compared_row, (size_t)list.count), (size_t)list.count};
    for (size_t i = 0; i < rows.count; i++) {
        df_described row = {type, (const char *)list.items + i * type->size};
        rows.items[i] = (df_compared_row){row, row};
    }
    return rows;
}

static bool actual_rows(df_test *test, const df_expectation *expectation, df_compared_rows *rows) {
    df_context *context = &test->launch.context;
    const df_probe *probe = probe_at(test, expectation->port);
    const df_type *type = expectation->written;
    bool compares_nothing = type->kind == DF_RECORD && !type->field_count;
    *rows = (df_compared_rows){DF_NEW_ARRAY(&context->arena, df_compared_row, probe->count), probe->count};
    for (size_t i = 0; i < probe->count; i++) {
        df_described whole = {probe->row, probe->rows.data + i * probe->row->size};
        void *written = df_arena_allocate(&context->arena, type->size);
        if (!expectation->project(context, whole.value, written)) return false;
        df_described compared = {type, written};
        rows->items[i] = (df_compared_row){compared, compares_nothing ? whole : compared};
    }
    return true;
}

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

bool df_test_expect(df_test *test, const df_expectation *expectation, df_list rows) {
    df_compared_rows actual, expected = expected_rows(&test->launch.context.arena, expectation->written, rows);
    if (!actual_rows(test, expectation, &actual)) return false;
    size_t count = actual.count;
    df_drop_common_rows(&expected, &actual);
    if (!expected.count && !actual.count) return true;
    test->has_failed = true;
    df_buffer_printf(&test->report, "%s: `%s` has %zu row%s, with %zu missing and %zu unexpected\n", expectation->place,
                     expectation->name, count, plural(count), expected.count, actual.count);
    df_write_rows(&test->report, "missing", expected);
    df_write_rows(&test->report, "unexpected", actual);
    return true;
}

void df_test_refute(df_test *test, const char *place, const char *text, const df_described *operands, size_t count) {
    test->has_failed = true;
    df_buffer_printf(&test->report, "%s: `%s` is false\n", place, text);
    for (size_t i = 0; i < count; i++)
        df_write_value(&test->report, count == 1 ? "value" : i == 0 ? "left" : "right", operands[i]);
}

static bool take_steps(df_launch *launch, const df_job_plan *job) {
    df_test *test = (df_test *)launch;
    test->job = job;
    test->feeds = DF_NEW_ARRAY(&launch->context.arena, df_feed, job->stage_count);
    bool ended = test->plan->take_steps(test, &launch->context) || df_launch_fault(launch);
    for (uint32_t i = 0; i < job->stage_count; i++) {
        df_buffer_free(&test->feeds[i].contents);
        df_probe_free(df_probe_of(&job->stages[i]));
    }
    return ended;
}

static bool fill_param(df_launch *launch, df_param *param) {
    if (param->given || param->default_text) return true;
    const char *value = param->environment ? getenv(param->environment) : NULL;
    if (value &&
        df_parse_param(param->type, df_str_from_text(&launch->context.arena, value), param->value) == DF_READABLE)
        return true;
    if (!value && param->environment && param->type->kind == DF_OPTIONAL) return true;
    return df_fail(&launch->status, DF_BAD_DATA, "param `%s` has no value; start the test with `given %s = ...`",
                   param->name, param->name);
}

static bool run(df_test *test) {
    df_launch *launch = &test->launch;
    if (test->plan->give_params && !test->plan->give_params(test, &launch->context)) return df_launch_fault(launch);
    for (size_t i = 0; i < test->program->param_count; i++)
        if (!fill_param(launch, &test->program->params[i])) return false;
    return test->program->launch(launch) && !test->has_failed;
}

int df_test_main(const df_program *program, const df_test_plan *tests, size_t count, int argc, char **argv) {
    size_t number = argc == 2 ? strtoul(argv[1], NULL, 10) : count;
    assert(number < count);
    df_test test = {.launch.run = take_steps, .program = program, .plan = &tests[number]};
    bool passed = run(&test);
    if (test.launch.status.code != DF_OK) df_buffer_printf(&test.report, "%s\n", test.launch.status.message);
    if (test.report.size) fwrite(test.report.data, 1, test.report.size, stdout);
    df_buffer_free(&test.report);
    df_status_clear(&test.launch.status);
    df_context_free(&test.launch.context);
    return passed ? DF_OK : DF_BAD_DATA;
}
