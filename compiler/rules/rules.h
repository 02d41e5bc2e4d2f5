/* The rules on the graph: connectivity, parameters, time, parallelism, state and delivery. They never change it. */
#pragma once

#include "compiler/base/diag.h"
#include "compiler/graph/graph.h"

typedef enum Purpose {
    PURPOSE_CHECK, /* A file needs a sink only if it has a source. */
    PURPOSE_BUILD, /* It always needs one. */
    PURPOSE_TEST,  /* It needs none, and nothing is unused. */
} Purpose;

void rules_run(const Graph *graph, Purpose purpose, Diags *diags);

/* Drops the findings that `allowed` or an `@allow` silences, and reports each `@allow` that is not well formed. */
void rules_apply_allowances(const Graph *graph, RuleSet allowed, Diags *diags);
