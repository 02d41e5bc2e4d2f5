/* Placing the operators that keep state by key. */
#include <assert.h>
#include <string.h>

#include "compiler/plan/keys.h"
#include "compiler/plan/planner.h"

static const Node *window_of(const Node *node) { return input_of(node)->kind == NODE_WINDOW ? input_of(node) : NULL; }

/* An operator takes its parallelism from its window or `keyBy`, if it has none of its own. */
static Parallelism keyed_parallelism(Planner *planner, const Node *node) {
    bool inherits = input_of(node)->kind == NODE_WINDOW || input_of(node)->kind == NODE_KEY_BY;
    return parallelism_of(planner, node, inherits ? keyed_parallelism(planner, input_of(node)) : JOB_PARALLELISM);
}

static KeyedKind kind_of(const Plan *plan, const Node *node) {
    const Node *window = window_of(node);
    bool has_sessions = window && builtin_is(&window->window, "session");
    switch (node->kind) {
    case NODE_ORDERED: return KEYED_ORDERED;
    case NODE_DEDUPE: return KEYED_DEDUPE;
    case NODE_LATEST: return KEYED_LATEST;
    case NODE_RUNNING: return KEYED_RUNNING;
    case NODE_AS_OF_JOIN: return KEYED_AS_OF_JOIN;
    case NODE_OPERATOR: return KEYED_USER_OPERATOR;
    /* A deletion must take back the very pairs that its row gave. */
    case NODE_LOOKUP: return flow_of(plan, input_of(node))->retracts ? KEYED_JOIN : KEYED_CHANGING_LOOKUP;
    case NODE_JOIN:
        return has_sessions                              ? KEYED_SESSION_JOIN
               : builtin_argument(&node->call, "before") ? KEYED_INTERVAL_JOIN
                                                         : KEYED_JOIN;
    default:
        if (has_sessions) return KEYED_SESSIONS;
        return window && builtin_is(&window->window, "counting") ? KEYED_COUNTING_WINDOWS : KEYED_CHANGING_GROUPS;
    }
}

static bool is_join(const Node *node) {
    return node->kind == NODE_JOIN || node->kind == NODE_AS_OF_JOIN || node->kind == NODE_LOOKUP;
}

static KeyedInput describe_input(const Plan *plan, const Node *node, size_t index) {
    const Node *input = node->inputs.items[index];
    KeyedInput described = {input->row, input->key, .retracts = flow_of(plan, input)->retracts,
                            .has_tombstones = takes_tombstones(node)};
    if (node->user_operator)
        described.key = node->user_operator->is_keyed ? node->user_operator->keys.items[index] : (IrLambda){0};
    if (!is_join(node)) return described;
    described.key = index == 0 ? node->function : node->right_key;
    described.keeps_unmatched = node->keeps_unmatched[index];
    described.has_late_output = input->kind == NODE_WINDOW && plan_has_consumer(plan, input, NODE_LATE);
    return described;
}

static Keyed describe(Planner *planner, const Node *node) {
    const Plan *plan = planner->builder.plan;
    Keyed keyed = {kind_of(plan, node),       .matches_keys = is_join(node),
                   .window = window_of(node), .is_changing = flow_of(plan, node)->is_changing,
                   .is_timed = true,          .in_time_order = true,
                   .late_slot = DF_NO_SLOT};
    assert(node->inputs.count);
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Flow *input = flow_of(plan, node->inputs.items[i]);
        vec_push(planner->builder.arena, &keyed.inputs, describe_input(plan, node, i));
        keyed.is_timed &= input->is_timed;
        keyed.in_time_order &= node->user_operator ? input->follows_ordered : input->in_time_order;
        keyed.ties_by_value |= input->ties_by_value;
    }
    /* Only a user's operator puts its inputs' rows in order among each other. */
    keyed.in_time_order &= node->inputs.count == 1 || node->user_operator;
    const IrExpr *key = keyed.inputs.items[0].key.body;
    if (key) keyed.key = keyed.matches_keys ? type_required(key->type) : key->type;
    bool finds_late =
        node->kind == NODE_AS_OF_JOIN || (node->kind == NODE_JOIN && (keyed.window || keyed.kind != KEYED_JOIN));
    if (finds_late) keyed.late_slot = late_slot_for(planner, node);
    return keyed;
}

/* A join judges lateness itself, since an idle side may let its windows close. An operator that merges its inputs by
 * time has no use for their being in order already. */
static Outlet rows_of_input(Planner *planner, const Node *node, const Keyed *keyed, const Node *input) {
    if (node->kind == NODE_ORDERED) return judged_rows(planner, node);
    if (node->user_operator && keyed->in_time_order && input->kind == NODE_ORDERED) return judged_rows(planner, input);
    if (node->kind == NODE_JOIN && input->kind == NODE_WINDOW) input = input_of(input);
    return rows_for(planner, node, input, JOB_PARALLELISM);
}

static Edge *shared_edge(const Stage *stage, Outlet from) {
    vec_each (edge, stage->inputs)
        if ((*edge)->from == from.stage && (*edge)->branch == from.branch) return *edge;
    return NULL;
}

static void connect(Builder *builder, Outlet from, Stage *stage, uint32_t input) {
    Edge *edge = shared_edge(stage, from);
    if (edge) {
        add_step(builder, from, STEP_SEND_KEYED, stage->node)->edge = edge;
    } else {
        edge = add_edge(builder, from, STEP_SEND_KEYED, stage, DF_HASH);
        edge->key = stage->keyed.inputs.items[input].key;
        edge->is_passive = stage->node->kind == NODE_LOOKUP && input == 1;
    }
    from.steps->items[from.steps->count - 1]->input = input;
}

static Outlet place_keyed(Planner *planner, const Node *node) {
    Builder *builder = &planner->builder;
    Keyed keyed = describe(planner, node);
    Outlet *inputs = DF_NEW_ARRAY(builder->arena, Outlet, node->inputs.count);
    for (size_t i = 0; i < node->inputs.count; i++)
        inputs[i] = rows_of_input(planner, node, &keyed, node->inputs.items[i]);
    Stage *stage =
        add_stage(builder, STAGE_KEYED, node, node->row, keyed.key ? keyed_parallelism(planner, node) : ONE_INSTANCE);
    stage->keyed = keyed;
    for (uint32_t i = 0; i < node->inputs.count; i++) connect(builder, inputs[i], stage, i);
    bool comes_as_read = stage->inputs.count == 1 && (node->inputs.count == 1 || inputs[0].numbered);
    if (comes_as_read) stage->keyed.reader = inputs[0].reader;

    Outlet outlet = stage_outlet(stage);
    outlet.late = &stage->keyed.late;
    if (node->kind == NODE_DEDUPE || node->kind == NODE_RUNNING) outlet.reader = stage->keyed.reader;
    return outlet;
}

/* Partial states can be made before the exchange if a row's group depends on no other row, and is given only once. */
static bool can_combine(const Plan *plan, const Node *node) {
    return node->kind == NODE_AGGREGATE && kind_of(plan, node) == KEYED_CHANGING_GROUPS &&
           !flow_of(plan, node)->is_changing;
}

Outlet place_stateful(Planner *planner, const Node *node) {
    if (!can_combine(planner->builder.plan, node)) return place_keyed(planner, node);
    Outlet from = rows_for(planner, node, input_of(node), JOB_PARALLELISM);
    Parallelism parallelism = input_of(node)->key.body ? keyed_parallelism(planner, node) : ONE_INSTANCE;
    Stage *stage = add_stage(&planner->builder, STAGE_AGGREGATE, node, node->row, parallelism);
    add_edge(&planner->builder, from, STEP_COMBINE, stage, DF_HASH)->key = input_of(node)->key;
    return stage_outlet(stage);
}

Outlet final_rows(Planner *planner, const Node *consumer, Outlet table) {
    if (!table.retracts) return table;
    Stage *stage = add_stage(&planner->builder, STAGE_KEYED, consumer, table.row, JOB_PARALLELISM);
    stage->keyed = (Keyed){KEYED_FINAL_ROWS, table.row, .late_slot = DF_NO_SLOT};
    vec_push(planner->builder.arena, &stage->keyed.inputs, (KeyedInput){table.row, .retracts = true});
    connect(&planner->builder, table, stage, 0);
    return stage_outlet(stage);
}

Outlet changes_by_key(Planner *planner, const Node *sink, Outlet table) {
    Builder *builder = &planner->builder;
    if (!table.retracts || sink_key_follows_table(builder->arena, sink)) return table;
    Stage *stage = add_stage(builder, STAGE_KEYED, sink, table.row, JOB_PARALLELISM);
    stage->keyed = (Keyed){KEYED_LATEST, sink->sink_key.body->type, .is_changing = true, .late_slot = DF_NO_SLOT};
    vec_push(builder->arena, &stage->keyed.inputs, (KeyedInput){table.row, sink->sink_key, .retracts = true});
    connect(builder, table, stage, 0);
    Outlet outlet = stage_outlet(stage);
    outlet.retracts = true;
    return outlet;
}

Outlet exact_changes(Planner *planner, const Node *source, Outlet rows) {
    IrLambda key = source->table_key;
    if (!key.body) return rows;
    Stage *stage = add_stage(&planner->builder, STAGE_KEYED, source, rows.row, JOB_PARALLELISM);
    stage->keyed = (Keyed){KEYED_UPSERTS, key.body->type, .is_changing = true, .late_slot = DF_NO_SLOT};
    vec_push(planner->builder.arena, &stage->keyed.inputs, (KeyedInput){rows.row, key, .retracts = true});
    connect(&planner->builder, rows, stage, 0);
    return stage_outlet(stage);
}
