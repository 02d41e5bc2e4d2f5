/* What the generated code of `test` blocks calls. A file's tests share a program, in which each source and each
 * stream that is expected has a number, its `port` setting. A test is a function that takes its steps in order. */
#pragma once

#include <dflow/job.h>

typedef struct df_test df_test;

typedef struct df_test_plan {
    const df_program *program;
    /* Both are false after a fault. The first may be NULL; the second runs once the constants are computed. */
    bool (*give_params)(df_test *test, df_context *context);
    bool (*take_steps)(df_test *test, df_context *context);
} df_test_plan;

typedef struct df_described {
    const df_type *type;
    const void *value;
} df_described;

/* The param's variable has been set. */
void df_test_give_param(df_test *test, const char *name);
/* Before any rows: whether an unreadable record of the source goes to `rejected`. */
void df_test_set_rejection(df_test *test, int64_t port, bool keeps_unreadable);
/* Each adds to what the source has been given. For a table, `change` is the type `{ op, row }` of the items. */
void df_test_give_rows(df_test *test, int64_t port, df_list rows, const df_type *change);
void df_test_give_raw(df_test *test, int64_t port, df_list lines);
/* Each runs the job on what has been given; the others then move time, restart it or end its input. False if the job
 * failed, which ends the test. */
bool df_test_settle(df_test *test);
bool df_test_advance(df_test *test, int64_t time);
bool df_test_restart(df_test *test);
bool df_test_finish(df_test *test);

typedef struct df_expectation {
    const char *place, *name;
    int64_t port;
    const df_type *written; /* The fields that are compared. */
    bool (*project)(df_context *context, const void *row, void *written);
} df_expectation;

/* A difference fails the test, but its steps go on. False after a fault. */
bool df_test_expect(df_test *test, const df_expectation *expectation, df_list rows);
/* Fails the test for an `assert` that is false, with what its test looked at: up to two values. */
DF_COLD void df_test_refute(df_test *test, const char *place, const char *text, const df_described *operands,
                            size_t count);

/* A sink with this format and `df_to_probe` keeps its rows for `df_test_expect`. */
extern const df_format df_format_probe;

/* Runs the test that `argv[1]` numbers, and reports on standard output. Returns the exit status. */
int df_test_main(const df_test_plan *tests, size_t count, int argc, char **argv);
