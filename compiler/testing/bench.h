/* The pipeline as its tests run it: the same operators, with nothing outside at either end. Sources wait to be fed,
 * sinks discard, and each stream that a test expects also flows into a probe. The `port` of a source or a probe is the
 * id that its node has in the pipeline. */
#pragma once

#include "compiler/graph/graph.h"

typedef Vec(const Test *) Tests;

/* Whether it gives rows or expects them, rather than only asserts. */
bool test_runs_pipeline(const Test *test);

/* Whether it has an `advance`, and so sees results before its input ends. */
bool test_moves_time(const Test *test);
/* Whether it must run with a plan for input that has no end. */
bool test_is_endless(const Test *test);

/* The graph has no globals or requirements yet, and no nodes if no test runs it. */
Graph *bench_graph(df_arena *arena, const Graph *pipeline, Tests tests, bool is_endless);

/* Whether the source's `rejected` leads to a sink, or to what this test expects. */
bool test_keeps_unreadable(df_arena *arena, const Graph *pipeline, const Test *test, const Node *source);
