/* All the state of one version of a pipeline, for `dflow check --against`. */
#pragma once

#include <dflow/snapshot.h>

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

/* The graph has no errors. */
Version version_of_graph(df_arena *arena, const Graph *graph);
