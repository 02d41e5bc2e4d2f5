#pragma once

#include "compiler/format/pieces.h"

/* Tells the pieces what only the tree knows, such as which `<` compares, and lists the tree's nodes. */
void assign_roles(Pieces *pieces, const AstFile *file);
