/* The conversions that need no `as`. A literal has a loose type until one of these gives it a real one. */
#pragma once

#include "compiler/checker/checker.h"

typedef enum Leeway {
    LEEWAY_NONE,
    LEEWAY_WIDEN,   /* As in comparisons: `int` to decimal, and both to `float`. */
    LEEWAY_OMITTED, /* As in the rows of a test: optional fields may be left out. */
} Leeway;

/* NULL if there is none. It may still be loose. */
const Type *common_type(Checker *checker, const Type *first, const Type *second, Leeway leeway);
/* With `int` and `float` for the numbers that are loose. */
const Type *settled_type(Checker *checker, const Type *type);

/* NULL if it does not convert. */
const IrExpr *try_convert(Checker *checker, const IrExpr *expr, const Type *type, Leeway leeway);
/* These report what does not convert, and then give a placeholder. */
const IrExpr *convert_with(Checker *checker, const IrExpr *expr, const Type *type, Leeway leeway);
static inline const IrExpr *convert(Checker *checker, const IrExpr *expr, const Type *type) {
    return convert_with(checker, expr, type, LEEWAY_NONE);
}
/* Gives what is loose the type that it has when nothing is expected. */
const IrExpr *settle(Checker *checker, const IrExpr *expr);

bool type_converts(Checker *checker, const Type *from, const Type *to);

/* Notes how the fields differ, if both are or hold records, and says how to get from one type to the other. */
void explain_mismatch(Checker *checker, Diag *diag, const Type *found, const Type *wanted);
