/* Searches of the IR. They do not look inside the functions that are called. */
#pragma once

#include "compiler/graph/ir.h"

/* Whether `holds` is true of `expr`, which may be NULL, or of any expression inside it. */
bool ir_any(const IrExpr *expr, bool (*holds)(const IrExpr *expr, const void *context), const void *context);

bool ir_has_kind(const IrExpr *expr, IrKind kind);
