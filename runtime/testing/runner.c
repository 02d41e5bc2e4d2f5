/* Runs one test. Each has a process of its own, so that nothing, not even a crash in the user's C, reaches the next. */
#include <assert.h>
#include <dflow/strings.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/launch/param_text.h"
#include "runtime/testing/difference.h"
#include "runtime/testing/playback.h"
#include "runtime/testing/probe.h"

struct df_test {
    df_launch launch;
    const df_test_plan *plan;
    const df_job_plan *job;
    df_playback playback;
    df_buffer report;
    bool has_failed;
};

void df_test_give_param(df_test *test, const char *name) {
    for (size_t i = 0; i < test->plan->program->param_count; i++)
        test->plan->program->params[i].given |= !strcmp(test->plan->program->params[i].name, name);
}

void df_test_give_rows(df_test *test, int64_t port, df_list rows, const df_type *change) {
    df_playback_give(&test->playback, (df_given){port, rows, .change = change});
}

void df_test_give_raw(df_test *test, int64_t port, df_list lines) {
    df_playback_give(&test->playback, (df_given){port, lines, .is_raw = true});
}

void df_test_set_rejection(df_test *test, int64_t port, bool keeps_unreadable) {
    df_playback_set_rejection(&test->playback, port, keeps_unreadable);
}

bool df_test_settle(df_test *test) { return df_playback_settle(&test->playback); }
bool df_test_advance(df_test *test, int64_t time) { return df_playback_advance(&test->playback, time); }
bool df_test_restart(df_test *test) { return df_playback_restart(&test->playback); }
bool df_test_finish(df_test *test) { return df_playback_finish(&test->playback); }

static df_probed_rows rows_at(df_test *test, int64_t port) {
    const df_stage_plan *stage = test->job->stages;
    while (!df_probe_of(stage) || !df_has_port(stage->sink.settings, port)) stage++;
    return df_probe_contents(df_probe_of(stage), stage->sink.has_changes, &test->launch.context.arena);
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
    df_probed_rows probed = rows_at(test, expectation->port);
    const df_type *type = expectation->written;
    bool compares_nothing = type->kind == DF_RECORD && !type->field_count;
    *rows = (df_compared_rows){DF_NEW_ARRAY(&context->arena, df_compared_row, probed.count), probed.count};
    for (size_t i = 0; i < probed.count; i++) {
        df_described whole = {probed.type, probed.items[i]};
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

static void print_warning(df_level level, const char *message) {
    (void)level;
    printf("warning: %s\n", message);
}

static bool take_steps(df_launch *launch, const df_job_plan *job) {
    df_test *test = (df_test *)launch;
    test->job = job;
    df_playback_open(&test->playback, job, &launch->context.arena, &launch->status);
    bool ended = test->plan->take_steps(test, &launch->context) || df_launch_fault(launch);
    df_playback_close(&test->playback, print_warning);
    for (uint32_t i = 0; i < job->stage_count; i++) df_probe_free(df_probe_of(&job->stages[i]));
    return ended;
}

static bool fill_param(df_launch *launch, df_param *param) {
    if (param->given || param->default_text) return true;
    const char *value = param->environment ? getenv(param->environment) : NULL;
    if (value && !df_read_param(&launch->context.arena, param->type, value, param->value)) return true;
    if (!value && param->environment && param->type->kind == DF_OPTIONAL) return true;
    return df_fail(&launch->status, DF_BAD_DATA, "param `%s` has no value; start the test with `given %s = ...`",
                   param->name, param->name);
}

static bool run(df_test *test) {
    df_launch *launch = &test->launch;
    if (test->plan->give_params && !test->plan->give_params(test, &launch->context)) return df_launch_fault(launch);
    for (size_t i = 0; i < test->plan->program->param_count; i++)
        if (!fill_param(launch, &test->plan->program->params[i])) return false;
    return test->plan->program->launch(launch) && !test->has_failed;
}

int df_test_main(const df_test_plan *tests, size_t count, int argc, char **argv) {
    size_t number = argc == 2 ? strtoul(argv[1], NULL, 10) : count;
    assert(number < count);
    df_test test = {.launch.run = take_steps, .plan = &tests[number]};
    bool passed = run(&test);
    if (test.launch.status.code != DF_OK) df_buffer_printf(&test.report, "%s\n", test.launch.status.message);
    if (test.report.size) fwrite(test.report.data, 1, test.report.size, stdout);
    df_buffer_free(&test.report);
    df_status_clear(&test.launch.status);
    df_context_free(&test.launch.context);
    return passed ? DF_OK : DF_BAD_DATA;
}
