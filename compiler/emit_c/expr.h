/* The IR as C. The function being written must have in scope:
 *   df_context *context      always;
 *   df_arena *state_arena    if it stores into a local that is state;
 *   df_stamp stamp           if it reads the row's time (`stamp.time`) or position (`stamp.position`). */
#pragma once

#include "compiler/emit_c/emitter.h"

/* From here on `local` is the C expression `place`, which is an lvalue if the local is mutable. */
void emit_bind(Emitter *out, const IrLocal *local, const char *place);

/* Writes statements, and returns the value as a C expression without effects. A fault jumps to the label `fault`. */
const char *emit_expr(Emitter *out, const IrExpr *expr);
/* The same for library code: a fault in it is placed at `use`. */
const char *emit_expr_at(Emitter *out, const IrExpr *expr, Span use);
/* Runs a block that gives no value, such as a handler. */
void emit_block_at(Emitter *out, const IrExpr *block, Span use);

/* If the current definition can fault, writes the label `fault` and returns true; the caller writes what follows. */
bool emit_fault_label(Emitter *out);

/* The variable of a global, declared on first use. The caller writes the code that sets it at launch. */
const char *c_global(Emitter *out, const IrGlobal *global);
