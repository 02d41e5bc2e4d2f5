/* The walk over the graph: what is refused, which query is a named step, and which is kept as a table. */
#include <string.h>

#include "compiler/emit_sql/printer.h"
#include "compiler/emit_sql/steps/steps.h"

/* A script that stands alone needs SQL for each connector and format, which steps/ has for these. */
static bool has_own_sql(const Builtin *call) {
    static const char names[] = "fromFile fromList fromSequence print toFile toDirectory csv json lines parquet";
    return !call->name || words_include(names, call->name, strlen(call->name));
}

static const char *connector_problem(Step step) {
    const Node *node = step.node;
    if (node->traits.discards) return NULL;
    if (!node->call.is_relayed || node->traits.takes_changes) return TEXT(step.writer, "run `%s`", node->call.name);
    if (node->kind == NODE_SOURCE && !node->traits.bounded) return "read a source that may have no end";
    if (node->format.name && !node->format.is_relayed)
        return TEXT(step.writer, "take the format `%s`", node->format.name);
    const Builtin *call = has_own_sql(&node->call) ? &node->format : &node->call;
    if (step.writer->request.staging || has_own_sql(call)) return NULL;
    return TEXT(step.writer, "take `%s`, in a script that stands alone", call->name);
}

/* NULL if SQL can express it. */
static const char *problem_with(Step step) {
    const Node *node = step.node;
    if (node_is_connector(node)) return connector_problem(step);
    if (node->kind != NODE_AS_OF_JOIN && step_has(step, &node->call, "ttl")) return "let state expire by a `ttl`";
    switch (node->kind) {
    case NODE_EVENT_TIME: return node->function.body ? NULL : "go by the clock, as `processingTime` does";
    case NODE_PARTITION:
        return builtin_is(&node->call, "broadcast") ? "`broadcast`, which repeats rows by the parallelism" : NULL;
    case NODE_CHANGES: return "give the `changes` of a table, since it computes only the final rows";
    case NODE_OPERATOR: return TEXT(step.writer, "run the operator `%s`", node->call.name);
    default: return NULL;
    }
}

static Rows write_node(Step step) {
    const char *problem = problem_with(step);
    if (problem) {
        sql_refuse(step.writer, NULL, "%s", problem);
        Rows rows = no_rows(step);
        rows.has_time = true;
        return rows;
    }
    switch (step.node->kind) {
    case NODE_SOURCE:
    case NODE_REJECTED: return write_source(step);
    case NODE_MAP ... NODE_FILTER_MAP:
    case NODE_EVENT_TIME: return write_stateless(step);
    case NODE_UNION: return write_union(step);
    case NODE_LATE: return no_rows(step);
    case NODE_AGGREGATE: return write_aggregate(step);
    case NODE_LOOKUP: return write_lookup(step);
    case NODE_JOIN: return write_join(step);
    case NODE_AS_OF_JOIN: return write_as_of_join(step);
    case NODE_RUNNING: return write_running(step);
    case NODE_ORDERED: return write_ordered(step);
    case NODE_DEDUPE: return write_dedupe(step);
    case NODE_LATEST: return write_latest(step);
    case NODE_SINK: write_sink(step); return (Rows){0};
    default: return step.inputs[0];
    }
}

/* An engine skips what it finds no use for, and moves a filter or a join's key to rows that would never have reached
 * it. Neither crosses a table. A script that stands alone only guards against the second, which would be a false alarm.
 */
static void confine_faults(Step step, Rows rows) {
    const Node *node = step.node;
    bool is_staged = step.writer->request.staging;
    bool may_move = node->kind == NODE_FILTER || node->kind == NODE_FILTER_MAP ||
                    (is_staged && (node->kind == NODE_FLAT_MAP || node->inputs.count > 1));
    for (size_t i = 0; may_move && i < node->inputs.count; i++)
        if (step.inputs[i].query->node->kind != NODE_SOURCE) step.inputs[i].query->kind = QUERY_TABLE;
    bool is_all_written = node->consumers.count == 1 && node->consumers.items[0]->format.name;
    if (is_staged && rows.query && !is_all_written) rows.query->kind = QUERY_TABLE;
}

static bool ends_declaration(const Node *node) {
    vec_each (consumer, node->consumers)
        if ((*consumer)->declaration != node->declaration && (*consumer)->kind != NODE_REJECTED) return true;
    return false;
}

static Rows name_step(Step step, Rows rows) {
    if (!ends_declaration(step.node)) {
        if (step.node->consumers.count > 1 && rows.query->kind == QUERY_PART) rows.query->kind = QUERY_VIEW;
        return rows;
    }
    if (rows.query->is_read || rows.query->kind == QUERY_VIEW ||
        rows.query->node->declaration != step.node->declaration)
        rows = with_columns(step, "all", rows, (Words){0});
    rows.query->name = unused_name(step, step.node->declaration->name);
    if (rows.query->kind == QUERY_PART) rows.query->kind = QUERY_VIEW;
    return rows;
}

static Rows translate(Step step) {
    Writer *writer = step.writer;
    size_t faults = writer->fault_count;
    writer->span = step.node->call.span;
    sql_open(writer);
    Rows rows = write_node(step);
    sql_close(writer, sql_int(writer, 0));
    if (faults != writer->fault_count) confine_faults(step, rows);
    return rows.query ? name_step(step, rows) : rows;
}

static const bool *find_needs_for_order(df_arena *arena, const Graph *graph, const Flow *flows) {
    bool *keeps_order = DF_NEW_ARRAY(arena, bool, graph->nodes.count);
    for (size_t id = graph->nodes.count; id-- > 0;) {
        const Node *node = graph->nodes.items[id];
        for (size_t i = 0; flows[id].reaches_sink && i < node->inputs.count; i++)
            keeps_order[node->inputs.items[i]->id] |= needs_order(node, i, keeps_order[id]);
    }
    return keeps_order;
}

static void translate_graph(Writer *writer, const Graph *graph) {
    const Flow *flows = trace_flows(writer->arena, graph);
    const bool *keeps_order = find_needs_for_order(writer->arena, graph, flows);
    Rows *results = DF_NEW_ARRAY(writer->arena, Rows, graph->nodes.count);
    vec_each (each, graph->nodes) {
        const Node *node = *each;
        if (!flows[node->id].reaches_sink) continue;
        Rows *inputs = DF_NEW_ARRAY(writer->arena, Rows, node->inputs.count);
        for (size_t i = 0; i < node->inputs.count; i++) inputs[i] = results[node->inputs.items[i]->id];
        results[node->id] = translate((Step){writer, node, flows, inputs, keeps_order[node->id]});
    }
}

bool emit_sql(const SqlRequest *request, df_buffer *out, Diags *diags) {
    Types *types = request->graph->types;
    Writer writer = {
        .arena = diags->arena,
        .dialect = request->dialect,
        .request = *request,
        .types = types,
        .boolean = type_scalar(types, TYPE_BOOL),
        .integer = type_scalar(types, TYPE_INT),
        .real = type_scalar(types, TYPE_FLOAT),
        .string = type_scalar(types, TYPE_STRING),
        .diags = diags,
    };
    size_t refusals = diags->error_count;
    translate_graph(&writer, request->graph);
    if (diags->error_count != refusals) return false;
    if (out) print_script(&writer, out);
    return true;
}
