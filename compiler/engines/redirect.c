#include "compiler/engines/redirect.h"

#include <dflow/strings.h>
#include <string.h>

#include "runtime/connectors/file/stored_input.h"

static Nodes among_copies(df_arena *arena, Nodes originals, const Node *copies) {
    Nodes nodes = {0};
    vec_each (original, originals) vec_push(arena, &nodes, &copies[(*original)->id]);
    return nodes;
}

static Graph *copy_graph(df_arena *arena, const Graph *graph, Node **copies) {
    Graph *copy = DF_NEW(arena, Graph);
    *copy = *graph;
    *copies = DF_NEW_ARRAY(arena, Node, graph->nodes.count);
    copy->nodes = among_copies(arena, graph->nodes, *copies);
    vec_each (original, graph->nodes) {
        Node *node = &(*copies)[(*original)->id];
        *node = **original;
        node->inputs = among_copies(arena, node->inputs, *copies);
        node->consumers = among_copies(arena, node->consumers, *copies);
    }
    return copy;
}

static void drop_argument(df_arena *arena, Builtin *call, const char *name) {
    Builtin before = *call;
    call->arguments = (__typeof__(call->arguments)){0};
    vec_each (argument, before.arguments)
        if (strcmp(argument->name, name) != 0) vec_push(arena, &call->arguments, *argument);
}

static void add_text(df_arena *arena, Types *types, Builtin *call, const char *name, const char *text) {
    IrExpr *value = DF_NEW(arena, IrExpr);
    *value = (IrExpr){IR_CONSTANT, type_scalar(types, TYPE_STRING), call->span,
                      .constant.text = df_str_from_text(arena, text)};
    vec_push(arena, &call->arguments, (Argument){name, value});
}

/* The connector then tells nobody how far it has read. */
static void mark_as_trial(df_arena *arena, Types *types, Builtin *call) {
    IrExpr *yes = DF_NEW(arena, IrExpr);
    *yes = (IrExpr){IR_CONSTANT, type_scalar(types, TYPE_BOOL), call->span, .constant.boolean = true};
    Builtin before = *call;
    call->arguments = (__typeof__(call->arguments)){0};
    vec_each (argument, before.arguments) vec_push(arena, &call->arguments, *argument);
    vec_push(arena, &call->arguments, (Argument){"_trial", yes});
}

const char *redirected_path(df_arena *arena, const char *folder, const Node *sink) {
    return df_arena_printf(arena, "%s/sink%u.json", folder, sink->id);
}

static void redirect_sink(df_arena *arena, Types *types, Node *sink, const char *folder) {
    Span span = sink->call.span;
    sink->traits =
        (ConnectorTraits){.transactional = true, .takes_tables = true, .waits_for_end = folder, .discards = !folder};
    sink->parallelism = NULL;
    sink->sink_key = (IrLambda){0};
    sink->call = (Builtin){.name = "discard", "df_discard", span};
    sink->format = (Builtin){0};
    sink->function = sink->partition_by = (IrLambda){0};
    if (!folder) return;
    sink->call = (Builtin){.name = "toFile", "df_to_file", span, .is_relayed = true};
    sink->format = (Builtin){.name = "json", "df_format_json", span, .is_relayed = true, .text = TEXT_JSON};
    add_text(arena, types, &sink->call, "path", redirected_path(arena, folder, sink));
    add_text(arena, types, &sink->format, "zone", "UTC");
}

const Graph *redirect_sinks(df_arena *arena, const Graph *graph, const char *folder) {
    Node *nodes;
    Graph *copy = copy_graph(arena, graph, &nodes);
    for (Node *node = nodes; node < nodes + graph->nodes.count; node++) {
        if (node->kind == NODE_SOURCE) mark_as_trial(arena, graph->types, &node->call);
        if (node->kind == NODE_SINK) redirect_sink(arena, graph->types, node, folder);
    }
    drop_argument(arena, &copy->job, "checkpoints");
    drop_argument(arena, &copy->job, "guarantee");
    drop_argument(arena, &copy->job, "unaligned");
    return copy;
}

const Node *find_lag(const Graph *graph) {
    vec_each (node, graph->nodes)
        if ((*node)->kind == NODE_EVENT_TIME && builtin_argument(&(*node)->call, "lag")) return *node;
    return NULL;
}

const Graph *without_lags(df_arena *arena, const Graph *graph) {
    Node *nodes;
    Graph *copy = copy_graph(arena, graph, &nodes);
    for (Node *node = nodes; node < nodes + graph->nodes.count; node++)
        if (node->kind == NODE_EVENT_TIME) drop_argument(arena, &node->call, "lag");
    return copy;
}

const Node *find_source_read_once(df_arena *arena, const Graph *graph, const Launch *launch) {
    vec_each (node, graph->nodes) {
        const char *path = (*node)->kind == NODE_SOURCE ? launch_text(arena, launch, &(*node)->call, "path") : NULL;
        if (path && df_is_read_once(path)) return *node;
    }
    return NULL;
}
