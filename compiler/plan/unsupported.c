#include "compiler/plan/unsupported.h"

#include <string.h>

/* Arguments that only work at the value that has no effect: null, false, zero or this text. */
static const struct {
    const char *name, *neutral_text;
} restricted_arguments[] = {
    {"checkpoints", NULL},
    {"guarantee", NULL},
    {"unaligned", NULL},
    {"state", "memory"},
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

static void report_connector(Diags *diags, const Node *node) {
    const Builtin *call = node->call.symbol ? &node->format : &node->call;
    if (call->name && !call->symbol)
        diag_report(diags, RULE_UNSUPPORTED, call->span, "`%s` is not supported yet", call->name);
}

void report_unsupported(Diags *diags, const Graph *graph, Folder *folder) {
    report_arguments(diags, folder, &graph->job);
    vec_each (node, graph->nodes)
        if ((*node)->kind == NODE_SOURCE || (*node)->kind == NODE_SINK) report_connector(diags, *node);
}
