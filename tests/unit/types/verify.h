/* Checks that a graph keeps the promises of ir.h and graph.h. */
#pragma once

#include "compiler/graph/graph.h"

/* NULL, or the first broken promise and its place. */
const char *verify_graph(df_arena *arena, const Graph *graph);
