/* Blocks of statements: the bodies of functions and handlers. */
#pragma once

#include "compiler/checker/checker.h"

/* Statements whose values must end up with one type: a function's `return`s, or an operator's `emit`s. */
typedef struct Outlets {
    const Type *declared; /* NULL if the type is inferred. */
    Vec(IrStatement *) statements;
} Outlets;

/* Converts all their values to the type, and returns it. NULL if it is inferred and there are none. */
const Type *finish_outlets(Checker *checker, Outlets *outlets, const char *what);

/* What the statements of an `on` block may use. */
typedef struct Handler {
    Operator *user_operator;
    Outlets *emits;
    AggregatorCall *adding; /* In an aggregator's `on add`. */
} Handler;

/* Gives a block, or the stream or function that the last statement returns. `result` is NULL if it is inferred. */
Value check_function_block(Checker *checker, const AstBlock *block, const Type *result, bool is_staged);
const IrExpr *check_handler_block(Checker *checker, const AstBlock *block, Handler *handler);

/* False, after reporting it, unless `place` is part of a `var` or of state. */
bool require_place(Checker *checker, const IrExpr *place);
/* The value of a call such as `push(xs, x)`, which must itself stand as a statement. */
Value statement_value(Checker *checker, const AstExpr *call, IrStatement *statement);
