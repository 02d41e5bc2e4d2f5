/* The generated side of a keyed operator: see dflow/keyed.h. */
#pragma once

#include "compiler/emit_c/chain.h"

/* The test that no part of a join's key is null, or NULL if none can be. */
const char *c_has_no_null(Emitter *out, const Type *type, const char *value);

/* Returns its function's name. */
const char *emit_keyed_send(Program *program, const Step *step);

/* Adds the fields of the stage's df_keyed_plan. It is called while the launch function is being written. */
void add_keyed_fields(Program *program, const Stage *stage, Texts *fields);
