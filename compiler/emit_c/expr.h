/* The IR as C. The function being written must have in scope:
 *   df_context *context      always;
 *   df_arena *state_arena    if it stores into a local that is state;
 *   df_stamp stamp           if it reads the row's time (`stamp.time`) or position (`stamp.position`). */
#pragma once

#include "compiler/emit_c/emitter.h"

/* From here on `local` is the C expression `place`, which is an lvalue if the local is mutable. */
void emit_bind(Emitter *out, const IrLocal *local, const char *place);

/* Writes statements, and returns the value as a C expression without effects. A fault jumps to the label `fault`.
 * A value that was read from state is good until that state changes. State itself must start as the result of `c_keep`,
 * and be copied by it, never by plain assignment (see dflow/list.h). */
const char *emit_expr(Emitter *out, const IrExpr *expr);
/* The same for library code: a fault in it is placed at `use`. */
const char *emit_expr_at(Emitter *out, const IrExpr *expr, Span use);
/* Runs a block that gives no value, such as a handler. */
void emit_block_at(Emitter *out, const IrExpr *block, Span use);

/* Declares a variable that starts as `value`, and returns its name, which is like `name`. */
const char *emit_variable(Emitter *out, const Type *type, const char *name, const char *value);

/* If the current definition can fault, writes the label `fault` and returns true; the caller writes what follows. */
bool emit_fault_label(Emitter *out);

/* The variable of a global, declared on first use. The caller writes the code that sets it at launch. */
const char *c_global(Emitter *out, const IrGlobal *global);
/* Whether anything written so far has asked for that variable. */
bool emitter_uses_global(Emitter *out, const IrGlobal *global);
