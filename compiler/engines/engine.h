/* What can run a pipeline. `dflow run --engine`, `build --emit`, `verify` and `plan` know an engine only by this. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/status.h>

#include "compiler/base/diag.h"
#include "compiler/base/words.h"
#include "compiler/graph/graph.h"

/* One run of a checked graph. */
typedef struct EngineRun {
    df_arena *arena;
    const Graph *graph;
    const char *command; /* For the job's `--help`: "dflow run job.dflow". */
    Words arguments;     /* The params and job flags, as a built job takes them. */
    const char *cluster; /* The address to run at, or NULL to run on this machine. */
    const char *scratch; /* An empty folder, which the caller removes. */
    /* The engine sets this once it may have printed a row, committed one or read its standard input. Until then,
     * another engine can take over from it. */
    bool has_effects;
    /* The engine sets this if it failed only because it cannot take these params or flags. It has then done nothing. */
    bool is_refused;
} EngineRun;

typedef struct Engine {
    const char *name;
    bool sees_all_input; /* So it finds no row late. */
    bool has_clusters;

    /* Reports, as RULE_UNSUPPORTED, each part of the graph that it cannot run. Needs nothing installed. NULL for
     * one that runs the whole language. */
    void (*refuse)(const Graph *graph, Diags *diags);
    /* If not, fails with DF_OUTSIDE and says how to install it. */
    bool (*is_installed)(df_arena *arena, df_status *status);

    /* The rest take only a graph that was not refused. */

    /* What `build --emit NAME` writes. `arguments` are params, for an engine that needs them before the run. */
    bool (*emit)(df_arena *arena, const Graph *graph, Words arguments, df_buffer *out, df_status *status);
    const char *extension; /* Of that file, such as ".jar". NULL for text, which goes to standard output. */

    /* Runs to the end, between `process_defer_stop` and `process_allow_stop`. Rows go to standard output and warnings
     * to standard error. The code of a failure is the job's exit status; an empty message means that the job has
     * already said why. */
    bool (*run)(EngineRun *run, df_status *status);
} Engine;

extern const Engine native_engine, duckdb_engine, spark_engine, flink_engine;

/* All of them, the native one first, ending in NULL. */
extern const Engine *const engines[];
/* NULL if there is none of that name. */
const Engine *engine_named(const char *name);

/* Gains the engine's refusals, each with a hint that names the engines that can run the graph. False if there is one.
 */
bool engine_accepts(const Engine *engine, const Graph *graph, Diags *diags);
/* The first of them as "FILE:LINE: message", or NULL if there is none. */
const char *engine_refusal(df_arena *arena, const Engine *engine, const Graph *graph);

/* Calls `run` with a scratch folder, and with Ctrl-C put off until that is removed. */
bool engine_run(const Engine *engine, EngineRun *run, df_status *status);