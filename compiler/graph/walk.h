/* Searches of the IR. They do not look inside the functions that are called. */
#pragma once

#include "compiler/graph/ir.h"

/* Whether `holds` is true of `expr`, which may be NULL, or of any expression inside it. */
bool ir_any(const IrExpr *expr, bool (*holds)(const IrExpr *expr, const void *context), const void *context);

bool ir_has_kind(const IrExpr *expr, IrKind kind);
bool ir_reads(const IrExpr *expr, const IrLocal *local);

static inline bool ir_is_local(const IrExpr *expr, const IrLocal *local) {
    return expr->kind == IR_LOCAL && expr->local == local;
}
