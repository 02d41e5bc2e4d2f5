/* The user's own words for a part of the pipeline, on one line and cut short. */
#pragma once

#include "compiler/graph/graph.h"

const char *span_label(df_arena *arena, Span span);
/* A connector shows only what it reads or writes and in which format, since its other arguments may hold secrets. */
const char *node_label(df_arena *arena, const Node *node);
