/* Checking expressions. `expected` may be NULL, and only guides literals and generics: the caller converts. */
#pragma once

#include "compiler/checker/checker.h"

/* Of any kind. Data may have a loose type. */
Value check_expr(Checker *checker, const AstExpr *expr, const Type *expected);

/* The rest are for data alone. */
const IrExpr *require_data(Checker *checker, Value value, Span span);
const IrExpr *check_loose(Checker *checker, const AstExpr *expr, const Type *expected);
const IrExpr *check_settled(Checker *checker, const AstExpr *expr);
const IrExpr *check_data_as(Checker *checker, const AstExpr *expr, const Type *type);

/* These two are for a type of any kind. */
Value conform(Checker *checker, Value value, const Type *type, Span span);
Value check_as(Checker *checker, const AstExpr *expr, const Type *type);
/* What a `let` or a default holds: of `type`, or settled if that is NULL. */
Value check_initializer(Checker *checker, const AstExpr *expr, const Type *type);

typedef struct Condition {
    const IrExpr *ir;
    const struct Fact *when_true, *when_false;
} Condition;

Condition check_condition(Checker *checker, const AstExpr *expr);

/* The type that both convert to. If there is none it reports at `span`, calling them `what`, and gives an error. */
const Type *require_common_type(Checker *checker, const Type *first, const Type *second, const char *what, Span span);
