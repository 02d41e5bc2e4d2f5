/* Number literals. Until its type is settled, one is an IR_CONSTANT of a loose type that holds its text. */
#pragma once

#include "compiler/checker/checker.h"

const IrExpr *number_literal(Checker *checker, const AstExpr *literal);
/* NULL if it does not fit that type exactly. */
const IrExpr *literal_as(Checker *checker, const IrExpr *literal, const Type *type);
void report_unfit_literal(Checker *checker, const IrExpr *literal, const Type *type);
