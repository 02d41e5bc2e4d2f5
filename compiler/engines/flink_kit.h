/* The JDK and the Flink that are installed, and what is built with them: the host's classes, and a job's library. */
#pragma once

#include "compiler/base/words.h"
#include "compiler/graph/graph.h"
#include "compiler/native/process.h"

typedef struct FlinkKit {
    const char *jdk; /* Its folder. */
    Words jars;      /* Of Flink's, those that a job needs. */
    const char *classes, *library;
} FlinkKit;

/* Finds the first two, or says how to install them. */
bool flink_kit_find(df_arena *arena, FlinkKit *kit, df_status *status);
/* Sets the other two, which are in the cache. `scratch` is a folder to work in. */
bool flink_kit_build(df_arena *arena, FlinkKit *kit, const Graph *graph, const char *scratch, df_status *status);

const char *flink_kit_tool(df_arena *arena, const FlinkKit *kit, const char *name);
/* `java`, with all that it needs to find the kit's classes and library. */
Words flink_kit_java(df_arena *arena, const FlinkKit *kit);
/* Runs a tool of the JDK. Its messages are shown only if it fails. */
bool flink_kit_run_tool(df_arena *arena, Words command, const char *failure, df_status *status);
