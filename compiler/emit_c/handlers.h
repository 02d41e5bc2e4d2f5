/* A user's operator. */
#pragma once

#include "compiler/emit_c/chain.h"

/* Defines its handlers and the chain after them, and returns the name of its df_handlers. It is called while the
 * launch function is being written. */
const char *emit_handlers(Program *program, const Stage *stage);
