/* What a stage's state will be stored as, as far as that is known before launch. */
#pragma once

#include "compiler/plan/plan.h"

/* The settings are NULL if they depend on a param. That of a source or sink has only a kind, and so has that of a stage
 * without state, whose kind is NULL. */
df_schema stage_schema(df_arena *arena, Folder *folder, const Plan *plan, const Stage *stage);
