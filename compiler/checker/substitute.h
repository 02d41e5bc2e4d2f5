/* Moving IR from one place to another. */
#pragma once

#include "compiler/checker/checker.h"

/* Whether `expr` reads no locals but its own and `allowed`. */
bool reads_only(const IrExpr *expr, IrLocals allowed);
/* Whether it reads only globals, and so is known before the first row. */
static inline bool is_fixed(const IrExpr *expr) { return reads_only(expr, (IrLocals){0}); }

/* A copy with locals of its own, in which each of `locals` gives way to a copy of the value at the same place. */
IrExpr *substitute(Checker *checker, const IrExpr *expr, IrLocals locals, const IrExpr *const *values);
static inline IrExpr *copy_expr(Checker *checker, const IrExpr *expr) {
    return substitute(checker, expr, (IrLocals){0}, NULL);
}

/* Names a value that nodes may use. Data becomes a global if it is fixed, and is otherwise copied into each use. */
Binding *bind_staged(Checker *checker, AstName name, Value value);
