/* Fields have no declaration. Those of one name are the same field if they are of one record type, if one was copied
 * from the other, or if their records must fit each other. */
#pragma once

#include "compiler/lsp/analysis.h"

/* Of the fields of one name, in one analysis. */
typedef struct Kinship {
    df_arena *arena;
    const char *name;
    Table members;
} Kinship;

bool mentions_field(const Mention *mention, const char *name);

Kinship kinship_of(const Analysis *analysis, const char *name);
/* Marks all the mentions of the same field. */
void kinship_mark(Kinship *kinship, const Mention *field);
bool kinship_is_marked(Kinship *kinship, const Mention *field);
