/* The df_fold of a keyed operator that aggregates. */
#pragma once

#include "compiler/emit_c/chain.h"

/* Returns its name. */
const char *emit_fold(Emitter *out, const Stage *stage);
