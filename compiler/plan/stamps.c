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

/* `later` is what the steps after it read. */
static unsigned own_parts(const Step *step, unsigned later) {
    switch (step->kind) {
    case STEP_JUDGE: return DF_STAMP_TIME | DF_STAMP_WATERMARK;
    case STEP_CHANGES: return (step->retracts ? DF_STAMP_CHANGE : 0) | (later & DF_STAMP_TIME ? DF_STAMP_WATERMARK : 0);
    case STEP_SEND_CHANGE: return step->retracts ? DF_STAMP_CHANGE : 0;
    case STEP_COMBINE: return parts_for_aggregation(step->node->aggregation);
    case STEP_SEND:
    case STEP_SEND_KEYED: return step->edge->to->stamp;
    default: return 0;
    }
}

/* `later` is what the steps after it read, which matters where rows keep their stamps. */
static unsigned parts_for_keyed(const Stage *stage, unsigned later) {
    const Keyed *keyed = &stage->keyed;
    unsigned parts = 0, of_time = keyed->is_timed ? DF_STAMP_TIME | DF_STAMP_WATERMARK : 0;
    vec_each (input, keyed->inputs)
        if (input->retracts || input->has_tombstones) parts |= DF_STAMP_CHANGE;
    if (keyed->kind == KEYED_FINAL_ROWS || keyed->kind == KEYED_UPSERTS) return parts;
    if (stage->node->aggregation) parts |= parts_for_aggregation(stage->node->aggregation);
    switch (keyed->kind) {
    case KEYED_SESSIONS: return parts | DF_STAMP_TIME;
    case KEYED_CHANGING_GROUPS:
    case KEYED_COUNTING_WINDOWS: return parts | of_time;
    case KEYED_ORDERED:
    case KEYED_LATEST:
    case KEYED_AS_OF_JOIN: return parts | later | of_time | DF_STAMP_POSITION;
    default: return parts | later | of_time | (keyed->in_time_order ? DF_STAMP_POSITION : 0);
    }
}

static unsigned mark_steps(Steps steps) {
    unsigned parts = 0;
    vec_each (step, steps) {
        unsigned later = mark_steps((*step)->next) | mark_steps((*step)->late);
        parts |= (*step)->stamp = own_parts(*step, later) | later;
    }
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
        if (stage->kind == STAGE_KEYED)
            stage->stamp = parts_for_keyed(stage, stage->stamp | mark_steps(stage->keyed.late));
        /* It goes by what time its rows have, whether or not a later step reads that too. */
        if (stage->kind == STAGE_KEYED && stage->keyed.kind == KEYED_LATEST &&
            plan->flows[stage->node->id].is_partly_timed)
            stage->stamp |= DF_STAMP_TIME;
        if (stage->kind == STAGE_SORT) stage->stamp |= DF_STAMP_POSITION;
        /* A batch has no count of its rows, so each must take some room. */
        if (stage->kind == STAGE_ROWS && takes_no_bytes(stage->row)) stage->stamp |= DF_STAMP_POSITION;
    }
}
