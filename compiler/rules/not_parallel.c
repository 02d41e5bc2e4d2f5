#include <inttypes.h>

#include "compiler/rules/review.h"

/* In a `source` declaration, a parallelism written after `eventTime` is still the source's. */
static const Node *subject_of(const Node *node) {
    if (node->kind != NODE_EVENT_TIME) return node;
    const Node *input = node->inputs.items[0];
    return input->kind == NODE_SOURCE && input->declaration == node->declaration ? input : node;
}

bool node_has_one_instance(const Node *node) {
    node = subject_of(node);
    switch (node->kind) {
    case NODE_SOURCE: return !node->traits.parallel;
    case NODE_WINDOW:
    case NODE_AGGREGATE:
    case NODE_RUNNING:
    case NODE_ORDERED: return !node_is_keyed(node->inputs.items[0]);
    case NODE_JOIN: return node->inputs.items[0]->kind == NODE_WINDOW && !node_is_keyed(node->inputs.items[0]);
    case NODE_OPERATOR: return !node->user_operator->is_keyed;
    default: return false;
    }
}

/* Then `needs-key` has the finding. */
static bool lost_key_to_partition(const Review *review, const Node *node) {
    const Node *dropper = node->inputs.count ? lineage_of(review, node->inputs.items[0])->key_dropper : NULL;
    return node->kind != NODE_OPERATOR && dropper && dropper->kind == NODE_PARTITION;
}

void rule_not_parallel(const Review *review, const Node *node) {
    const IrExpr *count = review_constant(review, node->parallelism);
    if (!count || count->constant.integer <= 1 || !node_has_one_instance(node)) return;
    if (lost_key_to_partition(review, node)) return;
    const Node *subject = subject_of(node);
    bool is_source = subject->kind == NODE_SOURCE;
    Diag *diag = review_report(review, RULE_NOT_PARALLEL, node, "`%s` %s, so its parallelism cannot be %" PRId64,
                               subject->call.name, is_source ? "has one reader" : "has one instance without a key",
                               count->constant.integer);
    diag->span = node->parallelism_span;
    if (is_source)
        diag_hint(diag, "set the parallelism on a later operator, after `rebalance()`");
    else if (subject->kind == NODE_OPERATOR)
        diag_hint(diag, "remove `parallelism`, or declare the operator's inputs `Keyed`");
    else
        diag_hint(diag, "remove `parallelism`, or group the rows with `keyBy` first");
}
