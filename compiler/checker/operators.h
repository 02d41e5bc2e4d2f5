/* Arithmetic, comparison, and the operators on optionals. */
#pragma once

#include "compiler/checker/checker.h"

const IrExpr *check_operator(Checker *checker, const AstExpr *expr, const Type *expected);

/* `kind` is from IR_ADD to IR_REMAINDER. The operands may be loose. */
const IrExpr *apply_arithmetic(Checker *checker, IrKind kind, const IrExpr *left, const IrExpr *right,
                               const Type *expected, Span span);
/* `kind` is from IR_EQUAL to IR_GREATER_EQUAL. */
const IrExpr *apply_comparison(Checker *checker, IrKind kind, const IrExpr *left, const IrExpr *right, Span span);
const IrExpr *apply_contains(Checker *checker, const IrExpr *item, const IrExpr *collection, Span span);
