/* Test results as the JUnit XML that CI services read. */
#pragma once

#include "compiler/testing/suite.h"

typedef Vec(TestResult) TestResults;

/* Each run of results from one file is a suite. Any text is safe in them. */
void junit_write(df_buffer *xml, TestResults results);

size_t count_verdicts(TestResults results, Verdict verdict);
