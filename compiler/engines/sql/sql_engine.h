/* What DuckDB and Spark share. dflow reads the sources into staged files, the engine's own shell runs a script that
 * computes each sink's rows from those, and dflow writes them out. */
#pragma once

#include "compiler/emit_sql/script.h"
#include "compiler/engines/engine.h"
#include "compiler/engines/launch.h"

typedef struct SqlShell {
    const Dialect *dialect;
    const char *title;
    /* Only called if the engine is installed. */
    Words (*command)(const EngineRun *run, const Launch *launch, const char *script);
    /* Picks the cause out of what a failed shell wrote. `*is_in_data` is set if it arose from computing a value. */
    const char *(*explain)(df_arena *arena, const char *errors, bool *is_in_data);
} SqlShell;

void sql_engine_refuse(const SqlShell *shell, const Graph *graph, Diags *diags);
bool sql_engine_emit(const SqlShell *shell, df_arena *arena, const Graph *graph, Words arguments, df_buffer *out,
                     df_status *status);
bool sql_engine_run(const SqlShell *shell, EngineRun *run, df_status *status);

/* The rest of the line from `start`, cut short if it is very long. */
const char *line_from(df_arena *arena, const char *start);
