#include "compiler/plan/unsupported.h"

static void report_connector(Diags *diags, const Node *node) {
    const Builtin *call = node->call.symbol ? &node->format : &node->call;
    if (call->name && !call->symbol)
        diag_report(diags, RULE_UNSUPPORTED, call->span, "`%s` is not supported yet", call->name);
}

void report_unsupported(Diags *diags, const Graph *graph) {
    vec_each (node, graph->nodes)
        if ((*node)->kind == NODE_SOURCE || (*node)->kind == NODE_SINK) report_connector(diags, *node);
}
