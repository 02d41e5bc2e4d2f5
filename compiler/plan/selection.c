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

/* The only step of these, if it is of that kind and its function may be computed early. */
static const Step *early_step(Steps steps, NodeKind kind) {
    const Step *step = steps.count == 1 ? steps.items[0] : NULL;
    bool is_of_kind = step && step->node->kind == kind && (step->kind == STEP_TRANSFORM || step->kind == STEP_LOOKUP);
    return is_of_kind && !ir_any(step->node->function.body, may_fault_or_show, NULL) ? step : NULL;
}

void plan_selections(Plan *plan) {
    vec_each (stage, plan->stages) {
        vec_each (each, (*stage)->branches) {
            Branch *branch = *each;
            branch->early_filter = early_step(branch->next, NODE_FILTER);
            branch->early_lookup =
                early_step(branch->early_filter ? branch->early_filter->next : branch->next, NODE_LOOKUP);
        }
    }
}
