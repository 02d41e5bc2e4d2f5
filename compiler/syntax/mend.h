/* Makes unfinished declarations parse, for an editor: it closes brackets, supplies what the grammar asks for and drops
 * what fits nowhere. Supplied tokens have no width, so every span is still true, and a supplied name is "". */
#pragma once

#include "compiler/syntax/token.h"

/* The same file, with a tree for each broken declaration that could be mended. */
const AstFile *mend_file(df_arena *arena, const AstFile *file);

/* Sets `expected` for each kind of token that could follow the text of `file`. */
void mend_what_follows(df_arena *arena, const AstFile *file, bool expected[TOKEN_KIND_COUNT]);
