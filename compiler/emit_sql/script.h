/* A graph as a script of SQL: a view for each `source` and `let`, and a statement for each sink. */
#pragma once

#include <dflow/buffer.h>

#include "compiler/base/diag.h"
#include "compiler/base/words.h"
#include "compiler/graph/fold.h"

typedef struct Dialect Dialect;
extern const Dialect duckdb_dialect, spark_dialect;

typedef struct SqlRequest {
    const Dialect *dialect;
    const Graph *graph;
    Folder *folder;
    bool has_params; /* The folder knows them. Without, the script is good only for what it refuses. */
    /* If NULL, the script stands alone, and the engine reads and writes the pipeline's files. Otherwise dflow does, and
     * rows pass through this folder. Such a script also keeps each step that can fault as a table, so that the engine
     * computes just what a native job would. */
    const char *staging;
} SqlRequest;

/* False if `diags` has gained what SQL cannot express. `out` may be NULL. */
bool emit_sql(const SqlRequest *request, df_buffer *out, Diags *diags);

/* The file, or folder of files, in which the rows of a source, a `rejected` or a sink are staged. Each line is a JSON
 * object: `row` and `position` going in, and coming out `_row` and, with `partitionBy`, `_partition`.
 *
 * Timestamps and durations are microseconds, decimals and `json` are strings, bytes are strings of hex, maps are lists
 * of { key, value } in order of key, and records have the field names below. One without fields has a bool, `_`. */
const char *sql_staged_path(df_arena *arena, const char *staging, const Node *node);

/* Plain identifiers that differ in more than case, and do not start with `_`, as the emitter's own do. */
Words sql_field_names(df_arena *arena, const Type *record);
