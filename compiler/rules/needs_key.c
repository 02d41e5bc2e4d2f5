#include "compiler/review/examples.h"
#include "compiler/review/review.h"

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

static void check_node(const Review *review, const Node *node) {
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Node *dropper = lineage_of(review, node->inputs.items[i])->key_dropper;
        if (!is_at_fault(node, i, dropper)) continue;
        const char *side = node->inputs.count != 2 ? "" : i == 0 ? "left " : "right ";
        Diag *diag = review_report(review, node, "`%s` works by key, but its %sinput has none", node->call.name, side);
        if (dropper) diag_note(diag, dropper->call.span, "the rows have no key after `%s`", dropper->call.name);
        diag_hint(diag, "put `keyBy(.field)` directly before it");
        return;
    }
}

const Rule *const RULE_NEEDS_KEY = &(const Rule){
    .name = "needs-key",
    .summary = "An operator that works by key is given rows that have none.",
    .explanation = "`dedupe`, `latest`, joins, the right side of a lookup and operators with `Keyed` inputs need a "
                   "`keyBy` before them. `filter`, `ordered`, `dedupe` and `running` keep the key; `map`, `union`, "
                   "`rebalance` and the rest lose it.",
    .wrong = ORDERS "sink unique = orders |> dedupe() |> print() // error: needs-key\n",
    .right = ORDERS "sink unique = orders |> keyBy(.id) |> dedupe() |> print()\n",
    .check_node = check_node,
};
