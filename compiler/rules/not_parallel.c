#include <inttypes.h>

#include "compiler/review/examples.h"
#include "compiler/review/review.h"

/* Then `needs-key` has the finding. */
static bool lost_key_to_partition(const Review *review, const Node *node) {
    const Node *dropper = node->inputs.count ? lineage_of(review, node->inputs.items[0])->key_dropper : NULL;
    return node->kind != NODE_OPERATOR && dropper && dropper->kind == NODE_PARTITION;
}

static void check_node(const Review *review, const Node *node) {
    const IrExpr *count = review_constant(review, node->parallelism);
    if (!count || count->constant.integer <= 1 || !node_has_one_instance(node)) return;
    if (lost_key_to_partition(review, node)) return;
    const Node *subject = parallelism_owner(node);
    bool is_source = subject->kind == NODE_SOURCE;
    Diag *diag =
        review_report(review, node, "`%s` %s, so its parallelism cannot be %" PRId64, subject->call.name,
                      is_source ? "has one reader" : "has one instance without a key", count->constant.integer);
    diag->span = node->parallelism_span;
    if (is_source)
        diag_hint(diag, "set the parallelism on a later operator, after `rebalance()`");
    else if (subject->kind == NODE_OPERATOR)
        diag_hint(diag, "remove `parallelism`, or declare the operator's inputs `Keyed`");
    else
        diag_hint(diag, "remove `parallelism`, or group the rows with `keyBy` first");
}

const Rule *const RULE_NOT_PARALLEL = &(const Rule){
    .name = "not-parallel",
    .summary = "A parallelism above 1 is set on what runs as one instance.",
    .explanation = "A socket has one reader. An aggregate without a key, and an operator whose input is a plain "
                   "`Stream`, have one instance. The job's own `parallelism` is no mistake: these simply stay at 1.",
    .wrong =
        ORDERS "sink total = orders |> aggregate({ n: count() }) |> parallelism(4) |> print() // error: not-parallel\n",
    .right =
        ORDERS "sink totals = orders |> keyBy(.country) |> aggregate({ n: count() }) |> parallelism(4) |> print()\n",
    .check_node = check_node,
};
