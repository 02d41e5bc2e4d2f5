/* The tests of one file: one program is built for them all, and run once for each. */
#pragma once

#include "compiler/base/diag.h"
#include "compiler/graph/graph.h"
#include "compiler/native/c_program.h"

typedef struct SuiteTest {
    const Test *test;
    const char *refusal; /* Why it cannot run, or NULL. */
    size_t number;       /* In the program. */
} SuiteTest;

typedef struct Suite {
    Vec(SuiteTest) tests;
    CProgram program; /* It has no text if no test can run. */
} Suite;

/* Reports what the pipeline has that cannot run yet; the suite is then of no use. */
Suite suite_compile(df_arena *arena, const Graph *pipeline, Diags *diags);

typedef enum Verdict { VERDICT_PASSED, VERDICT_FAILED, VERDICT_NOT_RUN } Verdict;

typedef struct TestResult {
    const char *path, *title;
    uint32_t line;
    Verdict verdict;
    const char *report; /* Whole lines. A test that passed may have warnings. */
    double seconds;
} TestResult;

/* `binary` is the suite's program. False only if it cannot be started. */
bool suite_run_test(df_arena *arena, const char *binary, const SuiteTest *test, TestResult *result, df_status *status);
