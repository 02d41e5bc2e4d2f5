/* Copies of a graph that run without touching what the pipeline writes to. Each node keeps its id. */
#pragma once

#include "compiler/engines/launch.h"

/* Each sink writes JSON to its file in `folder`, or discards its rows if that is NULL. Nothing is checkpointed, and
 * no offset is committed. */
const Graph *redirect_sinks(df_arena *arena, const Graph *graph, const char *folder);
const char *redirected_path(df_arena *arena, const char *folder, const Node *sink);

/* An `eventTime` with a `lag`, which can make rows late; or NULL. */
const Node *find_lag(const Graph *graph);
const Graph *without_lags(df_arena *arena, const Graph *graph);

/* A source that a second run could not read again, such as standard input; or NULL. */
const Node *find_source_read_once(df_arena *arena, const Graph *graph, const Launch *launch);
