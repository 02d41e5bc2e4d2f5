#include "compiler/plan/unsupported.h"

#include <string.h>

/* Arguments that only work at the value that has no effect: null, false, zero or this text. */
static const struct {
    const char *name, *neutral_text;
} restricted_arguments[] = {
    {"allowedLateness", NULL}, {"idle", NULL},      {"maxAhead", NULL},  {"ttl", NULL},
    {"follow", NULL},          {"rate", NULL},      {"zone", "UTC"},     {"checkpoints", NULL},
    {"guarantee", NULL},       {"unaligned", NULL}, {"state", "memory"},
};

static bool is_neutral(Folder *folder, const IrExpr *expr, const char *neutral_text) {
    Folded folded = fold(folder, expr);
    if (folded.outcome != FOLD_VALUE) return false;
    const IrExpr *value = folded.value;
    if (value->kind == IR_NULL) return true;
    if (value->kind == IR_SOME && !neutral_text) return false;
    if (value->kind == IR_SOME) value = value->operands.items[0];
    if (value->type->kind == TYPE_BOOL) return !value->constant.boolean;
    if (value->type->kind != TYPE_STRING) return value->constant.integer == 0;
    df_str text = value->constant.text;
    return neutral_text && text.size == strlen(neutral_text) && memcmp(text.data, neutral_text, text.size) == 0;
}

static void report_arguments(Diags *diags, Folder *folder, const Builtin *call) {
    for (size_t i = 0; i < DF_COUNT(restricted_arguments); i++) {
        const IrExpr *value = builtin_argument(call, restricted_arguments[i].name);
        if (value && !is_neutral(folder, value, restricted_arguments[i].neutral_text))
            diag_report(diags, RULE_UNSUPPORTED, call->span, "`%s:` is not supported yet",
                        restricted_arguments[i].name);
    }
}

static bool is_named(const Builtin *call, const char *name) { return strcmp(call->name, name) == 0; }

/* The call that stands in the way, or NULL. */
static const Builtin *unsupported_call(const Node *node) {
    switch (node->kind) {
    case NODE_SOURCE:
    case NODE_SINK:
        if (!node->call.symbol) return &node->call;
        return node->format.name && !node->format.symbol ? &node->format : NULL;
    case NODE_EVENT_TIME: return is_named(&node->call, "eventTime") ? NULL : &node->call;
    case NODE_WINDOW:
        return is_named(&node->window, "tumbling") || is_named(&node->window, "sliding") ? NULL : &node->window;
    case NODE_JOIN:
    case NODE_AS_OF_JOIN:
    case NODE_RUNNING:
    case NODE_ORDERED:
    case NODE_DEDUPE:
    case NODE_LATEST:
    case NODE_CHANGES:
    case NODE_OPERATOR: return &node->call;
    default: return NULL;
    }
}

static void report_node(Diags *diags, Folder *folder, const Node *node) {
    const Builtin *call = unsupported_call(node);
    if (node->kind == NODE_OPERATOR) {
        diag_report(diags, RULE_UNSUPPORTED, call->span, "running an `operator` is not supported yet");
    } else if (call) {
        diag_report(diags, RULE_UNSUPPORTED, call->span, "`%s` is not supported yet", call->name);
    } else if (node->kind == NODE_SOURCE && !node->traits.bounded) {
        /* Tables are emitted once, when their input ends. */
        diag_report(diags, RULE_UNSUPPORTED, node->call.span, "a source that never ends is not supported yet");
    } else {
        report_arguments(diags, folder, &node->call);
        report_arguments(diags, folder, &node->window);
    }
}

void report_unsupported(Diags *diags, df_arena *arena, const Graph *graph, Folder *folder) {
    (void)arena;
    report_arguments(diags, folder, &graph->job);
    vec_each (node, graph->nodes) report_node(diags, folder, *node);
}
