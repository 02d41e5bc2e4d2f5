#include "compiler/plan/stamps.h"

#include "compiler/graph/walk.h"

static unsigned parts_read_by(const IrExpr *expr) {
    return (ir_has_kind(expr, IR_ROW_TIME) ? DF_STAMP_TIME : 0) |
           (ir_has_kind(expr, IR_ROW_POSITION) ? DF_STAMP_POSITION : 0);
}

static unsigned parts_for_aggregation(const Aggregation *aggregation) {
    unsigned parts = 0;
    vec_each (call, aggregation->calls) {
        parts |= parts_read_by(call->add) | parts_read_by(call->where);
        vec_each (argument, call->arguments) parts |= parts_read_by(*argument);
    }
    return parts;
}

static unsigned own_parts(const Step *step) {
    switch (step->kind) {
    case STEP_WINDOW: return DF_STAMP_TIME | DF_STAMP_WATERMARK;
    case STEP_KEYED: return DF_STAMP_TIME | DF_STAMP_WATERMARK | DF_STAMP_POSITION;
    case STEP_COMBINE: return parts_for_aggregation(step->node->aggregation);
    case STEP_SEND: return step->edge->to->stamp;
    default: return 0;
    }
}

static unsigned mark_steps(Steps steps) {
    unsigned parts = 0;
    vec_each (step, steps)
        parts |= (*step)->stamp = own_parts(*step) | mark_steps((*step)->next) | mark_steps((*step)->late);
    return parts;
}

static bool takes_no_bytes(const Type *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (!takes_no_bytes(type->fields[i].type)) return false;
    return type->kind == TYPE_RECORD;
}

void plan_stamps(Plan *plan) {
    for (size_t i = plan->stages.count; i-- > 0;) {
        Stage *stage = plan->stages.items[i];
        vec_each (branch, stage->branches) mark_steps((*branch)->next);
        stage->stamp = mark_steps(stage->next);
        if (stage->kind == STAGE_SORT) stage->stamp |= DF_STAMP_POSITION;
        /* A batch has no count of its rows, so each must take some room. */
        if (stage->kind != STAGE_AGGREGATE && takes_no_bytes(stage->row)) stage->stamp |= DF_STAMP_POSITION;
    }
}
