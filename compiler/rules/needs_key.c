#include "compiler/rules/review.h"

bool node_needs_key(const Node *node, size_t input) {
    switch (node->kind) {
    case NODE_DEDUPE:
    case NODE_LATEST:
    case NODE_AS_OF_JOIN: return true;
    case NODE_JOIN: return node->inputs.items[input]->kind != NODE_WINDOW; /* An unkeyed window is one group. */
    case NODE_LOOKUP: return input == 1;
    case NODE_OPERATOR: return node->user_operator->is_keyed;
    default: return false;
    }
}

/* These take all rows as one group if there is no key, which nobody means after `keyBy(...) |> rebalance()`. */
static bool can_use_key(const Node *node) {
    return node->kind == NODE_WINDOW || node->kind == NODE_AGGREGATE || node->kind == NODE_RUNNING ||
           node->kind == NODE_ORDERED;
}

static bool is_at_fault(const Node *node, size_t index, const Node *dropper) {
    if (node_is_keyed(node->inputs.items[index])) return false;
    if (dropper && dropper->kind == NODE_DEDUPE) return false; /* It would have kept a key, and was reported. */
    return node_needs_key(node, index) || (can_use_key(node) && dropper && dropper->kind == NODE_PARTITION);
}

void rule_needs_key(const Review *review, const Node *node) {
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Node *dropper = lineage_of(review, node->inputs.items[i])->key_dropper;
        if (!is_at_fault(node, i, dropper)) continue;
        const char *side = node->inputs.count != 2 ? "" : i == 0 ? "left " : "right ";
        Diag *diag = review_report(review, RULE_NEEDS_KEY, node, "`%s` works by key, but its %sinput has none",
                                   node->call.name, side);
        if (dropper) diag_note(diag, dropper->call.span, "the rows have no key after `%s`", dropper->call.name);
        diag_hint(diag, "put `keyBy(.field)` directly before it");
        return;
    }
}
