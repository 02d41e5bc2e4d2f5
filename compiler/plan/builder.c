#include "compiler/plan/builder.h"

bool parallelism_is_set(Parallelism parallelism) { return parallelism.fixed || parallelism.computed; }

bool parallelism_equal(Parallelism one, Parallelism other) {
    if (!one.computed || !other.computed) return one.fixed == other.fixed && one.computed == other.computed;
    return one.computed == other.computed || (one.computed->kind == IR_GLOBAL && other.computed->kind == IR_GLOBAL &&
                                              one.computed->global == other.computed->global);
}

Stage *add_stage(Builder *builder, StageKind kind, const Node *node, const Type *row, Parallelism parallelism) {
    Stage *stage = DF_NEW(builder->arena, Stage);
    *stage = (Stage){
        .kind = kind,
        .id = (uint32_t)builder->plan->stages.count,
        .pass = builder->pass,
        .node = node,
        .parallelism = parallelism,
        .row = row,
    };
    vec_push(builder->arena, &builder->plan->stages, stage);
    return stage;
}

Outlet stage_outlet(Stage *stage) { return (Outlet){.stage = stage, .steps = &stage->next, .row = stage->row}; }

Step *new_step(Builder *builder, StepKind kind, const Node *node, const Type *row) {
    Step *step = DF_NEW(builder->arena, Step);
    *step = (Step){.kind = kind, .node = node, .row = row, .slot = DF_NO_SLOT};
    return step;
}

Step *add_step(Builder *builder, Outlet at, StepKind kind, const Node *node) {
    Step *step = new_step(builder, kind, node, at.row);
    vec_push(builder->arena, at.steps, step);
    return step;
}

Outlet step_outlet(Outlet before, Step *step, const Type *row) {
    before.steps = &step->next;
    before.row = row;
    before.late = &step->late;
    return before;
}

static df_partitioner partitioner_between(const Stage *from, const Stage *to, df_partitioner wanted) {
    if (wanted == DF_FORWARD && parallelism_equal(from->parallelism, to->parallelism)) return DF_FORWARD;
    if (parallelism_equal(to->parallelism, ONE_INSTANCE)) return DF_GLOBAL;
    return wanted == DF_FORWARD ? DF_REBALANCE : wanted;
}

Edge *add_edge(Builder *builder, Outlet from, StepKind kind, Stage *to, df_partitioner partitioner) {
    Edge *edge = DF_NEW(builder->arena, Edge);
    *edge = (Edge){
        .from = from.stage,
        .to = to,
        .id = (uint32_t)builder->plan->edges.count,
        .output = (uint32_t)from.stage->outputs.count,
        .partitioner = partitioner_between(from.stage, to, partitioner),
        .branch = from.branch,
    };
    /* A deletion must take the same way as its row, or it could overtake it. */
    if (from.retracts && (edge->partitioner == DF_REBALANCE || edge->partitioner == DF_RESCALE))
        edge->partitioner = DF_HASH;
    /* Partial aggregates merge in any order, and batches that are dealt out have none. */
    edge->in_order =
        from.numbered && kind != STEP_COMBINE && edge->partitioner != DF_REBALANCE && edge->partitioner != DF_RESCALE;
    vec_push(builder->arena, &from.stage->outputs, edge);
    vec_push(builder->arena, &to->inputs, edge);
    vec_push(builder->arena, &builder->plan->edges, edge);
    add_step(builder, from, kind, to->node)->edge = edge;
    return edge;
}
