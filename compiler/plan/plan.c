/* Chaining. Each node is placed on demand, starting from the sinks: a step joins the chain of its input unless the
 * partitioner or the parallelism changes. The right side of a lookup is planned as an earlier pass of its own, so a
 * stream that feeds both sides is read twice. */
#include "compiler/plan/plan.h"

#include <string.h>

#include "compiler/plan/identity.h"
#include "compiler/plan/inlining.h"
#include "compiler/plan/planner.h"
#include "compiler/plan/selection.h"
#include "compiler/plan/stamps.h"

static Outlet place(Planner *planner, const Node *node);

static bool is_in_this_pass(const Planner *planner, const Stage *stage) {
    return stage && stage->pass == planner->builder.pass;
}

bool plan_has_consumer(const Plan *plan, const Node *node, NodeKind kind) {
    vec_each (consumer, node->consumers)
        if ((*consumer)->kind == kind && flow_of(plan, *consumer)->reaches_sink) return true;
    return false;
}

Parallelism parallelism_of(Planner *planner, const Node *node, Parallelism otherwise) {
    if (!node->parallelism) return otherwise;
    Folded folded = fold(planner->folder, node->parallelism);
    if (folded.outcome != FOLD_VALUE) return (Parallelism){.computed = node->parallelism};
    return (Parallelism){.fixed = folded.value->constant.integer};
}

/* Whether the node is an `eventTime` or on the way to one, with the first on that way that sets a parallelism. */
static bool leads_to_event_time(const Node *node, const Node **setter) {
    bool leads = node->kind == NODE_EVENT_TIME;
    if (node->kind == NODE_SOURCE || node_is_transform(node))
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
    return (Outlet){
        stage, &added->next, branch.node->row, (uint32_t)stage->branches.count - 1, .numbered = true, .reader = stage};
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
    if (partitioner == DF_HASH && edge->partitioner == DF_HASH) edge->key = input_of(node)->key;
    Outlet outlet = stage_outlet(stage);
    outlet.numbered = edge->in_order && edge->partitioner == DF_FORWARD;
    outlet.retracts = from.retracts;
    if (edge->in_order || partitioner == DF_HASH || edge->partitioner == DF_FORWARD) outlet.reader = from.reader;
    return outlet;
}

static df_partitioner partitioner_named(const char *name) {
    if (strcmp(name, "rebalance") == 0) return DF_REBALANCE;
    if (strcmp(name, "rescale") == 0) return DF_RESCALE;
    return strcmp(name, "broadcast") == 0 ? DF_BROADCAST : DF_FORWARD;
}

static Outlet at_parallelism(Planner *planner, const Node *consumer, Outlet from, Parallelism wanted) {
    if (!parallelism_is_set(wanted) || parallelism_equal(wanted, from.stage->parallelism)) return from;
    return start_chain(planner, from, consumer, node_is_keyed(input_of(consumer)) ? DF_HASH : DF_REBALANCE, wanted);
}

/* `keyBy` and the partitioners do nothing themselves: they say how rows reach the operator after them. */
Outlet rows_for(Planner *planner, const Node *consumer, const Node *input, Parallelism wanted) {
    if (input->kind == NODE_KEY_BY) {
        Outlet from = rows_for(planner, consumer, input_of(input), JOB_PARALLELISM);
        from = at_parallelism(planner, consumer, from, wanted);
        if (!from.numbered) from.reader = NULL;
        return from;
    }
    if (input->kind == NODE_PARTITION) {
        Outlet from = rows_for(planner, input, input_of(input), JOB_PARALLELISM);
        df_partitioner partitioner = partitioner_named(input->call.name);
        if (!parallelism_is_set(wanted))
            wanted =
                parallelism_of(planner, input, partitioner == DF_FORWARD ? from.stage->parallelism : JOB_PARALLELISM);
        /* Rows that keep their key must keep their order within it. */
        if (node_is_keyed(input) && !parallelism_equal(wanted, from.stage->parallelism)) partitioner = DF_HASH;
        return start_chain(planner, from, input, partitioner, wanted);
    }
    return at_parallelism(planner, consumer, place(planner, input), wanted);
}

static Outlet place_step(Planner *planner, const Node *node, StepKind kind, int slot) {
    Outlet from = rows_for(planner, node, input_of(node), parallelism_of(planner, node, JOB_PARALLELISM));
    Step *step = add_step(&planner->builder, from, kind, node);
    step->slot = slot;
    return step_outlet(from, step, node->row);
}

static Outlet add_changes(Planner *planner, Outlet from, const Node *node, ChangeShape shape, const Type *change) {
    Step *step = add_step(&planner->builder, from, STEP_CHANGES, node);
    step->retracts = from.retracts;
    step->shape = shape;
    step->change = change;
    from.retracts = false;
    return step_outlet(from, step, change);
}

static Outlet place_changes(Planner *planner, const Node *node) {
    Outlet from = rows_for(planner, node, input_of(node), parallelism_of(planner, node, JOB_PARALLELISM));
    return add_changes(planner, from, node, CHANGE_NESTED, node->row);
}

static Outlet place_union(Planner *planner, const Node *node) {
    Outlet *inputs = DF_NEW_ARRAY(planner->builder.arena, Outlet, node->inputs.count);
    for (size_t i = 0; i < node->inputs.count; i++)
        inputs[i] = rows_for(planner, node, node->inputs.items[i], JOB_PARALLELISM);
    bool alike = true;
    for (size_t i = 1; i < node->inputs.count; i++)
        alike &= parallelism_equal(inputs[i].stage->parallelism, inputs[0].stage->parallelism);
    Parallelism parallelism = parallelism_of(planner, node, alike ? inputs[0].stage->parallelism : JOB_PARALLELISM);
    Stage *stage = add_stage(&planner->builder, STAGE_ROWS, node, node->row, parallelism);
    for (size_t i = 0; i < node->inputs.count; i++)
        add_edge(&planner->builder, inputs[i], STEP_SEND, stage, DF_FORWARD)->in_order = false;
    return stage_outlet(stage);
}

int late_slot_for(Planner *planner, const Node *node) {
    Plan *plan = planner->builder.plan;
    NodeFacts *facts = &planner->facts[node->id];
    if (facts->counts_late || plan_has_consumer(plan, node, NODE_LATE)) return DF_NO_SLOT;
    facts->counts_late = true;
    vec_push(planner->builder.arena, &plan->late_judges, node);
    return (int)plan->late_judges.count - 1;
}

/* Lateness depends on nothing but the row, so it is judged upstream of the exchange. */
Outlet judged_rows(Planner *planner, const Node *node) {
    Outlet *judged = &planner->facts[node->id].judged;
    if (is_in_this_pass(planner, judged->stage)) return *judged;
    Outlet from = rows_for(planner, node, input_of(node), JOB_PARALLELISM);
    Step *step = add_step(&planner->builder, from, STEP_JUDGE, node);
    step->slot = late_slot_for(planner, node);
    return *judged = step_outlet(from, step, from.row);
}

static Outlet place_late(Planner *planner, const Node *node) {
    const Node *judge = input_of(node);
    Outlet outlet = judge->kind == NODE_ORDERED ? judged_rows(planner, judge) : place(planner, judge);
    outlet.steps = outlet.late;
    outlet.row = node->row;
    return outlet;
}

static Outlet place_anew(Planner *planner, const Node *node) {
    switch (node->kind) {
    case NODE_SOURCE:
        return exact_changes(
            planner, node,
            add_branch(planner, source_stage(planner, node), (Branch){.kind = DF_BRANCH_PLAIN, .node = node}));
    case NODE_REJECTED:
        return add_branch(planner, source_stage(planner, input_of(node)),
                          (Branch){.kind = DF_BRANCH_REJECTED, .node = node});
    case NODE_EVENT_TIME: return place_event_time(planner, node);
    case NODE_CHANGES: return place_changes(planner, node);
    case NODE_MAP:
    case NODE_FILTER:
    case NODE_FLAT_MAP:
    case NODE_FILTER_MAP: return place_step(planner, node, STEP_TRANSFORM, DF_NO_SLOT);
    case NODE_LOOKUP:
        if (lookup_is_changing(planner->builder.plan->flows, node)) return place_stateful(planner, node);
        return place_step(planner, node, STEP_LOOKUP, planner->facts[node->id].lookup_slot);
    case NODE_UNION: return place_union(planner, node);
    case NODE_WINDOW: return judged_rows(planner, node);
    case NODE_LATE: return place_late(planner, node);
    default: return place_stateful(planner, node);
    }
}

static Outlet place(Planner *planner, const Node *node) {
    Outlet *outlet = &planner->facts[node->id].outlet;
    if (!is_in_this_pass(planner, outlet->stage)) *outlet = place_anew(planner, node);
    outlet->retracts = flow_of(planner->builder.plan, node)->retracts;
    return *outlet;
}

/* As `changes()`, but that CSV gets a column for `op` before the others, and a line gets it as its first word. */
static Outlet changes_for_sink(Planner *planner, Outlet from, const Node *sink) {
    Types *types = planner->builder.plan->graph->types;
    const Type *row = from.row, *text = type_scalar(types, TYPE_STRING);
    if (sink->format.text == TEXT_LINES) return add_changes(planner, from, sink, CHANGE_TEXT, text);
    if (sink->format.text != TEXT_CSV || row->kind != TYPE_RECORD || type_find_field(row, "op"))
        return add_changes(planner, from, sink, CHANGE_NESTED,
                           type_record(types, (Field[]){{"op", text}, {"row", row}}, 2));
    Field *fields = DF_NEW_ARRAY(planner->builder.arena, Field, row->field_count + 1);
    fields[0] = (Field){"op", text};
    memcpy(fields + 1, row->fields, row->field_count * sizeof *fields);
    return add_changes(planner, from, sink, CHANGE_FLAT, type_record(types, fields, row->field_count + 1));
}

static void send_changes(Planner *planner, const Node *sink, Outlet from, bool is_changing) {
    from = is_changing ? changes_by_key(planner, sink, from) : final_rows(planner, sink, from);
    Stage *stage = add_stage(&planner->builder, STAGE_SINK, sink, from.row, ONE_INSTANCE);
    stage->deletes = from.retracts;
    add_edge(&planner->builder, from, STEP_SEND_CHANGE, stage, DF_GLOBAL);
    from.steps->items[from.steps->count - 1]->retracts = from.retracts;
}

/* Rows are formatted where they are made, by all threads, and only the text is gathered. */
static void place_sink(Planner *planner, const Node *sink) {
    Builder *builder = &planner->builder;
    Outlet from = rows_for(planner, sink, input_of(sink), parallelism_of(planner, sink, JOB_PARALLELISM));
    bool is_endless = flow_of(builder->plan, sink)->is_endless, has_changes = is_endless && input_of(sink)->is_table;
    builder->plan->is_endless |= is_endless;
    if (sink->traits.takes_changes) return send_changes(planner, sink, from, has_changes);
    if (sink->traits.discards) {
        add_step(builder, from, STEP_DISCARD, sink);
        return;
    }
    from = has_changes ? changes_for_sink(planner, from, sink) : final_rows(planner, sink, from);
    if (sink->function.body) {
        Stage *sort = add_stage(builder, STAGE_SORT, sink, from.row, ONE_INSTANCE);
        add_edge(builder, from, STEP_SEND, sort, DF_GLOBAL);
        from = stage_outlet(sort);
    }
    Stage *stage = add_stage(builder, STAGE_SINK, sink, from.row, ONE_INSTANCE);
    stage->has_changes = has_changes;
    add_edge(builder, from, STEP_ENCODE, stage, DF_GLOBAL);
}

static void place_lookup_table(Planner *planner, const Node *lookup) {
    Plan *plan = planner->builder.plan;
    Outlet from = final_rows(planner, lookup, rows_for(planner, lookup, lookup->inputs.items[1], JOB_PARALLELISM));
    LookupTable table = {from.row, from.numbered ? from.reader : NULL};
    if (!parallelism_equal(from.stage->parallelism, ONE_INSTANCE))
        from = start_chain(planner, from, lookup, DF_GLOBAL, ONE_INSTANCE);
    planner->facts[lookup->id].lookup_slot = (int)plan->lookups.count;
    add_step(&planner->builder, from, STEP_FILL, lookup)->slot = (int)plan->lookups.count;
    vec_push(planner->builder.arena, &plan->lookups, table);
    planner->builder.pass++;
}

const Plan *plan_graph(df_arena *arena, const Graph *graph, Folder *folder) {
    Plan *plan = DF_NEW(arena, Plan);
    *plan = (Plan){.graph = graph, .flows = trace_flows(arena, graph)};
    Planner planner = {{arena, plan, 0}, folder, DF_NEW_ARRAY(arena, NodeFacts, graph->nodes.count)};
    vec_each (node, graph->nodes)
        if ((*node)->kind == NODE_LOOKUP && flow_of(plan, *node)->reaches_sink &&
            !lookup_is_changing(plan->flows, *node))
            place_lookup_table(&planner, *node);
    vec_each (node, graph->nodes)
        if ((*node)->kind == NODE_SINK) place_sink(&planner, *node);
    plan_stamps(plan);
    plan_inlining(plan);
    plan_selections(plan);
    plan_state_ids(arena, plan);
    return plan;
}
