#include "compiler/graph/walk.h"

typedef bool Test(const IrExpr *expr, const void *context);

static bool any_statement(IrStatements statements, Test *holds, const void *context) {
    vec_each (each, statements) {
        const IrStatement *statement = *each;
        if (ir_any(statement->place, holds, context) || ir_any(statement->value, holds, context) ||
            any_statement(statement->body, holds, context) || any_statement(statement->otherwise, holds, context))
            return true;
    }
    return false;
}

bool ir_any(const IrExpr *expr, Test *holds, const void *context) {
    if (!expr) return false;
    if (holds(expr, context)) return true;
    vec_each (operand, expr->operands)
        if (ir_any(*operand, holds, context)) return true;
    return expr->kind == IR_BLOCK && any_statement(expr->statements, holds, context);
}

static bool is_kind(const IrExpr *expr, const void *kind) { return expr->kind == *(const IrKind *)kind; }

bool ir_has_kind(const IrExpr *expr, IrKind kind) { return ir_any(expr, is_kind, &kind); }

static bool is_local(const IrExpr *expr, const void *local) { return ir_is_local(expr, local); }

bool ir_reads(const IrExpr *expr, const IrLocal *local) { return ir_any(expr, is_local, local); }
