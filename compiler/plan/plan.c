/* Chaining. Each node is placed on demand, starting from the sinks: a step joins the chain of its input unless the
 * partitioner or the parallelism changes. The right side of a lookup is planned as an earlier pass of its own, so a
 * stream that feeds both sides is read twice. */
#include "compiler/plan/plan.h"

#include <string.h>

#include "compiler/plan/builder.h"
#include "compiler/plan/inlining.h"
#include "compiler/plan/stamps.h"

typedef struct NodeFacts {
    bool counts_late; /* A window whose late rows are already counted in some pass. */
    int lookup_slot;
    Outlet outlet; /* Where it was placed last, which may be in an earlier pass. */
    Stage *source; /* Likewise, a source's stage. */
} NodeFacts;

typedef struct Planner {
    Builder builder;
    Folder *folder;
    NodeFacts *facts;
} Planner;

static Outlet place(Planner *planner, const Node *node);

static const Node *input_of(const Node *node) { return node->inputs.items[0]; }

static bool is_in_this_pass(const Planner *planner, const Stage *stage) {
    return stage && stage->pass == planner->builder.pass;
}

bool plan_has_consumer(const Plan *plan, const Node *node, NodeKind kind) {
    vec_each (consumer, node->consumers)
        if ((*consumer)->kind == kind && plan->is_live[(*consumer)->id]) return true;
    return false;
}

static Parallelism parallelism_of(Planner *planner, const Node *node, Parallelism otherwise) {
    if (!node->parallelism) return otherwise;
    Folded folded = fold(planner->folder, node->parallelism);
    if (folded.outcome != FOLD_VALUE) return (Parallelism){.computed = node->parallelism};
    return (Parallelism){.fixed = folded.value->constant.integer};
}

static bool is_transform(const Node *node) {
    return node->kind == NODE_MAP || node->kind == NODE_FILTER || node->kind == NODE_FLAT_MAP ||
           node->kind == NODE_FILTER_MAP;
}

/* Whether the node is an `eventTime` or on the way to one, with the first on that way that sets a parallelism. */
static bool leads_to_event_time(const Node *node, const Node **setter) {
    bool leads = node->kind == NODE_EVENT_TIME;
    if (node->kind == NODE_SOURCE || is_transform(node))
        vec_each (consumer, node->consumers) leads = leads || leads_to_event_time(*consumer, setter);
    if (leads && node->parallelism) *setter = node;
    return leads;
}

/* All up to `eventTime` runs in the source's stage, so a parallelism set there is the source's. */
static Parallelism source_parallelism(Planner *planner, const Node *source) {
    const Node *setter = source;
    leads_to_event_time(source, &setter);
    return parallelism_of(planner, setter, source->traits.parallel ? JOB_PARALLELISM : ONE_INSTANCE);
}

static Stage *source_stage(Planner *planner, const Node *source) {
    NodeFacts *facts = &planner->facts[source->id];
    if (is_in_this_pass(planner, facts->source)) return facts->source;
    facts->source =
        add_stage(&planner->builder, STAGE_SOURCE, source, source->row, source_parallelism(planner, source));
    facts->source->keeps_unreadable = plan_has_consumer(planner->builder.plan, source, NODE_REJECTED);
    return facts->source;
}

static Outlet add_branch(Planner *planner, Stage *stage, Branch branch) {
    Branch *added = DF_NEW(planner->builder.arena, Branch);
    *added = branch;
    vec_push(planner->builder.arena, &stage->branches, added);
    return (Outlet){stage, &added->next, branch.node->row, (uint32_t)stage->branches.count - 1, true, NULL};
}

/* The operators between a source and `eventTime` run in the source's first loop. */
static Outlet place_event_time(Planner *planner, const Node *event_time) {
    Step *first = new_step(&planner->builder, STEP_EVENT_TIME, event_time, event_time->row);
    const Node *node = input_of(event_time);
    for (; node->kind != NODE_SOURCE; node = input_of(node)) {
        Step *before = new_step(&planner->builder, STEP_TRANSFORM, node, input_of(node)->row);
        vec_push(planner->builder.arena, &before->next, first);
        first = before;
    }
    return add_branch(planner, source_stage(planner, node),
                      (Branch){.kind = DF_BRANCH_TIMED, .node = event_time, .first_loop = first});
}

static Outlet start_chain(Planner *planner, Outlet from, const Node *node, df_partitioner partitioner,
                          Parallelism parallelism) {
    Stage *stage = add_stage(&planner->builder, STAGE_ROWS, node, from.row, parallelism);
    Edge *edge = add_edge(&planner->builder, from, STEP_SEND, stage, partitioner);
    if (edge->partitioner == DF_HASH) edge->key = input_of(node)->key;
    Outlet outlet = stage_outlet(stage);
    outlet.numbered = edge->in_order && edge->partitioner == DF_FORWARD;
    return outlet;
}

static df_partitioner partitioner_named(const char *name) {
    if (strcmp(name, "rebalance") == 0) return DF_REBALANCE;
    if (strcmp(name, "rescale") == 0) return DF_RESCALE;
    return strcmp(name, "broadcast") == 0 ? DF_BROADCAST : DF_FORWARD;
}

/* The rows of `input`, in a chain with the parallelism `wanted`, or with any if that is not set. `keyBy` and the
 * partitioners do nothing themselves: they say how rows reach the operator after them. */
static Outlet rows_for(Planner *planner, const Node *consumer, const Node *input, Parallelism wanted) {
    if (input->kind == NODE_KEY_BY) return rows_for(planner, consumer, input_of(input), wanted);
    if (input->kind == NODE_PARTITION) {
        Outlet from = rows_for(planner, input, input_of(input), JOB_PARALLELISM);
        df_partitioner partitioner = partitioner_named(input->call.name);
        if (!parallelism_is_set(wanted))
            wanted =
                parallelism_of(planner, input, partitioner == DF_FORWARD ? from.stage->parallelism : JOB_PARALLELISM);
        return start_chain(planner, from, input, partitioner, wanted);
    }
    Outlet from = place(planner, input);
    if (!parallelism_is_set(wanted) || parallelism_equal(wanted, from.stage->parallelism)) return from;
    return start_chain(planner, from, consumer, input_of(consumer)->key.body ? DF_HASH : DF_REBALANCE, wanted);
}

static Outlet place_step(Planner *planner, const Node *node, StepKind kind, int slot) {
    Outlet from = rows_for(planner, node, input_of(node), parallelism_of(planner, node, JOB_PARALLELISM));
    Step *step = add_step(&planner->builder, from, kind, node);
    step->slot = slot;
    return step_outlet(from, step, node->row);
}

static Outlet *rows_of_inputs(Planner *planner, const Node *node) {
    Outlet *inputs = DF_NEW_ARRAY(planner->builder.arena, Outlet, node->inputs.count);
    for (size_t i = 0; i < node->inputs.count; i++)
        inputs[i] = rows_for(planner, node, node->inputs.items[i], JOB_PARALLELISM);
    return inputs;
}

static Outlet place_union(Planner *planner, const Node *node) {
    Outlet *inputs = rows_of_inputs(planner, node);
    bool alike = true;
    for (size_t i = 1; i < node->inputs.count; i++)
        alike &= parallelism_equal(inputs[i].stage->parallelism, inputs[0].stage->parallelism);
    Parallelism parallelism = parallelism_of(planner, node, alike ? inputs[0].stage->parallelism : JOB_PARALLELISM);
    Stage *stage = add_stage(&planner->builder, STAGE_ROWS, node, node->row, parallelism);
    for (size_t i = 0; i < node->inputs.count; i++)
        add_edge(&planner->builder, inputs[i], STEP_SEND, stage, DF_FORWARD)->in_order = false;
    return stage_outlet(stage);
}

/* Lateness depends on nothing but the row, so it is judged upstream of the exchange. */
static Outlet place_window(Planner *planner, const Node *node) {
    Outlet from = rows_for(planner, node, input_of(node), JOB_PARALLELISM);
    Step *step = add_step(&planner->builder, from, STEP_WINDOW, node);
    NodeFacts *facts = &planner->facts[node->id];
    if (!facts->counts_late && !plan_has_consumer(planner->builder.plan, node, NODE_LATE)) {
        facts->counts_late = true;
        step->slot = (int)planner->builder.plan->late_windows.count;
        vec_push(planner->builder.arena, &planner->builder.plan->late_windows, node);
    }
    return step_outlet(from, step, from.row);
}

static Outlet place_late(Planner *planner, const Node *node) {
    Outlet outlet = place(planner, input_of(node));
    outlet.steps = &outlet.maker->late;
    outlet.row = node->row;
    return outlet;
}

/* A keyed operator takes its parallelism from its window or `keyBy`, if it has none of its own. */
static Parallelism keyed_parallelism(Planner *planner, const Node *node) {
    bool inherits = input_of(node)->kind == NODE_WINDOW || input_of(node)->kind == NODE_KEY_BY;
    return parallelism_of(planner, node, inherits ? keyed_parallelism(planner, input_of(node)) : JOB_PARALLELISM);
}

static IrLambda key_of_input(const Node *node, size_t input) {
    if (node->user_operator)
        return node->user_operator->is_keyed ? node->user_operator->keys.items[input] : (IrLambda){0};
    if (node->right_key.body) return input == 0 ? node->function : node->right_key;
    return node->inputs.items[input]->key;
}

static Outlet place_keyed(Planner *planner, const Node *node) {
    Builder *builder = &planner->builder;
    Outlet *inputs = rows_of_inputs(planner, node);
    Parallelism parallelism = key_of_input(node, 0).body ? keyed_parallelism(planner, node) : ONE_INSTANCE;
    Stage *stage = add_stage(builder, STAGE_ROWS, node, inputs[0].row, parallelism);
    for (size_t i = 0; i < node->inputs.count; i++)
        add_edge(builder, inputs[i], STEP_SEND, stage, DF_HASH)->key = key_of_input(node, i);
    return step_outlet(stage_outlet(stage), add_step(builder, stage_outlet(stage), STEP_KEYED, node), node->row);
}

/* A session or a counting window depends on the key's other rows, so it cannot be aggregated before the exchange. */
static Outlet place_aggregate(Planner *planner, const Node *node) {
    if (input_of(node)->kind == NODE_WINDOW && !builtin_argument(&input_of(node)->window, "size"))
        return place_keyed(planner, node);
    Outlet from = rows_for(planner, node, input_of(node), JOB_PARALLELISM);
    Parallelism parallelism = input_of(node)->key.body ? keyed_parallelism(planner, node) : ONE_INSTANCE;
    Stage *stage = add_stage(&planner->builder, STAGE_AGGREGATE, node, node->row, parallelism);
    add_edge(&planner->builder, from, STEP_COMBINE, stage, DF_HASH)->key = input_of(node)->key;
    return stage_outlet(stage);
}

static Outlet place_anew(Planner *planner, const Node *node) {
    switch (node->kind) {
    case NODE_SOURCE:
        return add_branch(planner, source_stage(planner, node), (Branch){.kind = DF_BRANCH_PLAIN, .node = node});
    case NODE_REJECTED:
        return add_branch(planner, source_stage(planner, input_of(node)),
                          (Branch){.kind = DF_BRANCH_REJECTED, .node = node});
    case NODE_EVENT_TIME: return place_event_time(planner, node);
    case NODE_CHANGES:
    case NODE_MAP:
    case NODE_FILTER:
    case NODE_FLAT_MAP:
    case NODE_FILTER_MAP: return place_step(planner, node, STEP_TRANSFORM, NO_SLOT);
    case NODE_LOOKUP: return place_step(planner, node, STEP_LOOKUP, planner->facts[node->id].lookup_slot);
    case NODE_UNION: return place_union(planner, node);
    case NODE_WINDOW: return place_window(planner, node);
    case NODE_LATE: return place_late(planner, node);
    case NODE_AGGREGATE: return place_aggregate(planner, node);
    default: return place_keyed(planner, node);
    }
}

static Outlet place(Planner *planner, const Node *node) {
    Outlet *outlet = &planner->facts[node->id].outlet;
    if (!is_in_this_pass(planner, outlet->stage)) *outlet = place_anew(planner, node);
    return *outlet;
}

/* Rows are formatted where they are made, by all threads, and only the text is gathered. */
static void place_sink(Planner *planner, const Node *sink) {
    Builder *builder = &planner->builder;
    Outlet from = rows_for(planner, sink, input_of(sink), parallelism_of(planner, sink, JOB_PARALLELISM));
    if (!sink->format.name) {
        add_step(builder, from, STEP_DISCARD, sink);
        return;
    }
    if (sink->function.body) {
        Stage *sort = add_stage(builder, STAGE_SORT, sink, from.row, ONE_INSTANCE);
        add_edge(builder, from, STEP_SEND, sort, DF_GLOBAL);
        from = stage_outlet(sort);
    }
    add_edge(builder, from, STEP_ENCODE, add_stage(builder, STAGE_SINK, sink, from.row, ONE_INSTANCE), DF_GLOBAL);
}

static void place_lookup_table(Planner *planner, const Node *lookup) {
    Plan *plan = planner->builder.plan;
    Outlet from = rows_for(planner, lookup, lookup->inputs.items[1], JOB_PARALLELISM);
    if (!parallelism_equal(from.stage->parallelism, ONE_INSTANCE))
        from = start_chain(planner, from, lookup, DF_GLOBAL, ONE_INSTANCE);
    planner->facts[lookup->id].lookup_slot = (int)plan->lookups.count;
    add_step(&planner->builder, from, STEP_FILL, lookup)->slot = (int)plan->lookups.count;
    vec_push(planner->builder.arena, &plan->lookups, lookup);
    planner->builder.pass++;
}

static const bool *find_live(df_arena *arena, const Graph *graph) {
    bool *is_live = DF_NEW_ARRAY(arena, bool, graph->nodes.count);
    for (size_t i = graph->nodes.count; i-- > 0;) {
        is_live[i] |= graph->nodes.items[i]->kind == NODE_SINK;
        vec_each (input, graph->nodes.items[i]->inputs) is_live[(*input)->id] |= is_live[i];
    }
    return is_live;
}

const Plan *plan_graph(df_arena *arena, const Graph *graph, Folder *folder) {
    Plan *plan = DF_NEW(arena, Plan);
    *plan = (Plan){.graph = graph, .is_live = find_live(arena, graph)};
    Planner planner = {{arena, plan, 0}, folder, DF_NEW_ARRAY(arena, NodeFacts, graph->nodes.count)};
    vec_each (node, graph->nodes)
        if ((*node)->kind == NODE_LOOKUP && plan->is_live[(*node)->id]) place_lookup_table(&planner, *node);
    vec_each (node, graph->nodes)
        if ((*node)->kind == NODE_SINK) place_sink(&planner, *node);
    plan_stamps(plan);
    plan_inlining(plan);
    return plan;
}
