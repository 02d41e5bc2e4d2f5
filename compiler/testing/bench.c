#include "compiler/testing/bench.h"

typedef struct NodeUse {
    bool is_live, is_expected, is_given_raw;
    Node *copy;
} NodeUse;

typedef struct Bench {
    df_arena *arena;
    Graph *graph;
    NodeUse *uses; /* By the pipeline's ids. */
    bool is_endless;
} Bench;

bool test_runs_pipeline(const Test *test) {
    vec_each (step, test->steps)
        if (step->node) return true;
    return false;
}

bool test_moves_time(const Test *test) {
    vec_each (step, test->steps)
        if (step->kind == TEST_ADVANCE) return true;
    return false;
}

bool test_is_endless(const Test *test) {
    vec_each (step, test->steps)
        if (step->kind == TEST_RESTART) return true;
    return test_moves_time(test);
}

static NodeUse *find_uses(df_arena *arena, const Graph *pipeline, Tests tests) {
    NodeUse *uses = DF_NEW_ARRAY(arena, NodeUse, pipeline->nodes.count);
    bool runs = false;
    vec_each (test, tests) {
        runs |= test_runs_pipeline(*test);
        vec_each (step, (*test)->steps) {
            if (step->kind == TEST_EXPECT) uses[step->node->id].is_expected = true;
            if (step->kind == TEST_GIVEN_RAW) uses[step->node->id].is_given_raw = true;
        }
    }
    for (size_t i = pipeline->nodes.count; runs && i-- > 0;) {
        const Node *node = pipeline->nodes.items[i];
        uses[i].is_live |= uses[i].is_expected || node->kind == NODE_SINK;
        vec_each (input, node->inputs) uses[(*input)->id].is_live |= uses[i].is_live;
    }
    return uses;
}

bool test_keeps_unreadable(df_arena *arena, const Graph *pipeline, const Test *test, const Node *source) {
    const NodeUse *uses = find_uses(arena, pipeline, (Tests){.items = &test, .count = 1});
    vec_each (consumer, source->consumers)
        if ((*consumer)->kind == NODE_REJECTED && uses[(*consumer)->id].is_live) return true;
    return false;
}

/* `inputs` are the pipeline's. */
static Node *add_node(Bench *bench, Node contents, Nodes inputs) {
    Node *node = DF_NEW(bench->arena, Node);
    *node = contents;
    node->id = (uint32_t)bench->graph->nodes.count;
    node->inputs = node->consumers = (Nodes){0};
    vec_push(bench->arena, &bench->graph->nodes, node);
    vec_each (input, inputs) {
        Node *copy = bench->uses[(*input)->id].copy;
        vec_push(bench->arena, &node->inputs, copy);
        vec_push(bench->arena, &copy->consumers, node);
    }
    return node;
}

static Builtin port_call(Bench *bench, const char *name, const char *symbol, const Node *node) {
    IrExpr *port = DF_NEW(bench->arena, IrExpr);
    *port = (IrExpr){IR_CONSTANT, type_scalar(bench->graph->types, TYPE_INT), node->call.span,
                     .constant.integer = node->id};
    Builtin call = {.name = name, .symbol = symbol, .span = node->call.span};
    vec_push(bench->arena, &call.arguments, (Argument){"port", port});
    return call;
}

/* The test chooses between rows and text when it runs. */
static Node fed_source(Bench *bench, const Node *source) {
    Node fed = *source;
    fed.traits.bounded = !bench->is_endless;
    if (!bench->uses[source->id].is_given_raw) fed.format = (Builtin){0};
    if (!fed.format.name) fed.table_key = (IrLambda){0};
    fed.call = port_call(bench, "given", "df_from_feed", source);
    return fed;
}

static Node discarding_sink(const Node *node) {
    return (Node){.kind = NODE_SINK,
                  .declaration = node->declaration,
                  .call = {.name = "discard", .symbol = "df_discard", .span = node->call.span},
                  .row = node->row,
                  .is_table = node->is_table,
                  .traits.discards = true};
}

static Node probe(Bench *bench, const Node *node) {
    Node sink = discarding_sink(node);
    sink.traits.discards = false;
    sink.call = port_call(bench, "probe", "df_to_probe", node);
    sink.format = (Builtin){.name = "probe", .symbol = "df_format_probe", .span = node->call.span};
    return sink;
}

static void copy_node(Bench *bench, const Node *node) {
    Node contents = *node;
    if (node->kind == NODE_SOURCE) contents = fed_source(bench, node);
    if (node->kind == NODE_SINK) contents = discarding_sink(node);
    NodeUse *use = &bench->uses[node->id];
    use->copy = add_node(bench, contents, node->inputs);
    if (use->is_expected) add_node(bench, probe(bench, node), (Nodes){.items = &node, .count = 1});
}

Graph *bench_graph(df_arena *arena, const Graph *pipeline, Tests tests, bool is_endless) {
    Bench bench = {arena, DF_NEW(arena, Graph), find_uses(arena, pipeline, tests), is_endless};
    *bench.graph = (Graph){.types = pipeline->types, .file = pipeline->file, .job.span = pipeline->job.span};
    vec_each (node, pipeline->nodes)
        if (bench.uses[(*node)->id].is_live) copy_node(&bench, *node);
    const IrExpr *parallelism = builtin_argument(&pipeline->job, "parallelism");
    if (parallelism && bench.graph->nodes.count)
        vec_push(arena, &bench.graph->job.arguments, (Argument){"parallelism", parallelism});
    return bench.graph;
}
