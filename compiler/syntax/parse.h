/* Turns source text into a tree. */
#pragma once

#include "compiler/base/diag.h"
#include "compiler/syntax/ast.h"

/* Never NULL. A declaration with a mistake in it gives one finding and stays in the tree, marked as broken. */
const AstFile *parse_file(df_arena *arena, const SourceFile *source, Diags *diags);
