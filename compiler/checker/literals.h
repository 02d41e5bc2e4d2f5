/* Scalars, interpolated strings, lists, maps and records as they are written. */
#pragma once

#include "compiler/checker/checker.h"

const IrExpr *check_literal(Checker *checker, const AstExpr *expr, const Type *expected);
