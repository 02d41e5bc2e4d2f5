/* The rule of `dflow check --against`: all the state of an earlier version must fit this one. */
#pragma once

#include <dflow/snapshot.h>

#include "compiler/base/diag.h"
#include "compiler/graph/graph.h"

typedef struct FiledState {
    const char *id;
    df_schema schema;
    Span span; /* With no file if it is from a checkpoint. */
} FiledState;

typedef struct Version {
    const char *name; /* Of its file or checkpoint. */
    Vec(FiledState) states;
} Version;

/* Neither graph has errors. */
Version version_of_graph(df_arena *arena, const Graph *graph);
void rule_incompatible_state(const Graph *graph, const Version *earlier, Diags *diags);
