#include "compiler/plan/selection.h"

#include "compiler/graph/walk.h"

static bool may_fault_or_show(const IrExpr *expr, const void *context) {
    (void)context;
    switch (expr->kind) {
    case IR_CONSTANT:
    case IR_NULL:
    case IR_LOCAL:
    case IR_GLOBAL:
    case IR_LIST:
    case IR_FIELD:
    case IR_SOME:
    case IR_IS_NULL:
    case IR_NARROWED:
    case IR_COALESCE:
    case IR_AND:
    case IR_OR:
    case IR_NOT:
    case IR_EQUAL:
    case IR_NOT_EQUAL:
    case IR_LESS:
    case IR_LESS_EQUAL:
    case IR_GREATER:
    case IR_GREATER_EQUAL:
    case IR_CONTAINS:
    case IR_LET: return false;
    case IR_CALL: return expr->function->kind != IR_FUNCTION_RUNTIME || expr->function->faults;
    default: return true;
    }
}

static bool can_select(const Step *step) {
    return step->kind == STEP_TRANSFORM && step->node->kind == NODE_FILTER &&
           !ir_any(step->node->function.body, may_fault_or_show, NULL);
}

void plan_selections(Plan *plan) {
    vec_each (stage, plan->stages)
        vec_each (branch, (*stage)->branches)
            (*branch)->selects = (*branch)->next.count == 1 && can_select((*branch)->next.items[0]);
}
