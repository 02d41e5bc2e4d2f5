#include "compiler/rules/review.h"

bool node_refuses_tables(const Node *node) {
    switch (node->kind) {
    case NODE_WINDOW:
    case NODE_RUNNING:
    case NODE_ORDERED:
    case NODE_DEDUPE:
    case NODE_AS_OF_JOIN:
    case NODE_OPERATOR: return true;
    case NODE_EVENT_TIME: return node->function.body == NULL; /* `processingTime`. */
    case NODE_JOIN: return node_waits_for_watermark(node);
    case NODE_SINK: return !node->traits.takes_tables;
    default: return false;
    }
}

void rule_needs_stream(const Review *review, const Node *node) {
    if (!node_refuses_tables(node)) return;
    vec_each (input, node->inputs) {
        const Node *maker = lineage_of(review, *input)->table_maker;
        if (!maker) continue;
        Diag *diag = review_report(review, RULE_NEEDS_STREAM, node,
                                   "`%s` cannot take a row back, but this is a table, whose rows change and leave",
                                   node->call.name);
        diag_note(diag, maker->call.span, "`%s` gives a table", maker->call.name);
        if (node->kind == NODE_SINK)
            diag_hint(diag, "`toFile` and `print` take a table, and so does a sink that is given a `key:`");
        if (node->kind == NODE_AS_OF_JOIN) diag_hint(diag, "`lookup` joins each row with what a table holds now");
        if (node->kind == NODE_EVENT_TIME)
            diag_hint(diag, "remove it, or take the time from the rows with `eventTime(.field)`");
        else
            diag_hint(diag, "`changes()` turns a table into a stream of inserts and deletes");
        return;
    }
}
