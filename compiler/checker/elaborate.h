/* From source text to the graph: imports, names, types, and the evaluation of all that is known at compile time. */
#pragma once

#include "compiler/base/diag.h"
#include "compiler/graph/graph.h"

/* Parses and checks `source` and what it imports. Never NULL: after mistakes, the graph holds what is sound. It may
 * recurse as deep as LIMIT_STACK_BYTES allows. */
const Graph *elaborate(df_arena *arena, const SourceFile *source, Diags *diags);

/* The same for the editor of compiler/checker/editor.h, which may be NULL. */
typedef struct Editor Editor;
const Graph *elaborate_in_editor(df_arena *arena, const SourceFile *source, Diags *diags, Editor *editor);
