/* `as`, and `${}`. */
#pragma once

#include "compiler/checker/checker.h"

const IrExpr *check_cast(Checker *checker, const AstExpr *expr);
const IrExpr *write_as_text(Checker *checker, const IrExpr *value);
