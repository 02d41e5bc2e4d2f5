#include <string.h>

#include "compiler/review/examples.h"
#include "compiler/review/review.h"

static bool keeps_every_value(const Aggregation *aggregation) {
    static const char *const hoarders[] = {"collect", "countDistinct", "percentile"};
    vec_each (call, aggregation->calls) {
        for (size_t i = 0; i < DF_COUNT(hoarders); i++) {
            if (call->is_library && strcmp(call->name, hoarders[i]) == 0) return true;
        }
    }
    return false;
}

static bool never_frees_state(const Operator *user_operator) {
    vec_each (state, user_operator->states) {
        if (!state->ttl) return !user_operator->clears_state;
    }
    return false;
}

static const char *kept_by_aggregation(const Node *node) {
    if (node_is_keyed(node->inputs.items[0])) return "a result for every key";
    return keeps_every_value(node->aggregation) && !node_has(node, "last") ? "every value" : NULL;
}

/* What the node would keep of that input for ever, or NULL. */
static const char *what_is_kept(const Node *node, size_t index) {
    const Node *input = node->inputs.items[index];
    bool was_reported = node_needs_key(node, index) && !node_is_keyed(input);
    if (was_reported || input->kind == NODE_WINDOW || node_has(node, "ttl")) return NULL;
    switch (node->kind) {
    case NODE_AGGREGATE: return kept_by_aggregation(node);
    case NODE_RUNNING: return node_has(node, "over") ? NULL : kept_by_aggregation(node);
    case NODE_DEDUPE: return node_has(node, "within") ? NULL : "every key";
    case NODE_LATEST: return "a row for every key";
    case NODE_JOIN: return node_waits_for_watermark(node) ? NULL : "every row";
    case NODE_LOOKUP: return index == 1 ? "every row of its right side" : NULL;
    case NODE_OPERATOR:
        return node->user_operator->is_keyed && never_frees_state(node->user_operator) ? "state for every key" : NULL;
    default: return NULL;
    }
}

static const char *remedy_for(const Node *node) {
    switch (node->kind) {
    case NODE_AGGREGATE: return "put a `window` before it, or add `ttl: 7d` to forget keys that go quiet";
    case NODE_JOIN: return "add `within: 1h` to join rows that are close in time, or `ttl: 7d`";
    case NODE_LOOKUP: return "pass the right side through `latest(ttl: 7d)`, or make it bounded";
    case NODE_OPERATOR: return "give its state a `ttl`, or call `clearState()` once a key is done";
    default: return "add `ttl: 7d` to forget keys that go quiet";
    }
}

/* State over a table shrinks as rows leave it, so only what made the table is judged. */
static void check_node(const Review *review, const Node *node) {
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Node *source = lineage_of(review, node->inputs.items[i])->endless_source;
        const char *kept = source && !node->inputs.items[i]->is_table ? what_is_kept(node, i) : NULL;
        if (!kept) continue;
        Diag *diag = review_report(review, node, "`%s` keeps %s, and `%s` never ends", node->call.name, kept,
                                   source->declaration->name);
        diag_hint(diag, "%s", remedy_for(node));
        return;
    }
}

const Rule *const RULE_UNBOUNDED_STATE = &(const Rule){
    .name = "unbounded-state",
    .severity = SEVERITY_WARNING,
    .summary = "Input that never ends is kept for ever.",
    .explanation = "An aggregate without a window, `dedupe`, `latest`, `running`, a join over all rows and a keyed "
                   "operator keep something for every key that they have seen. On an unbounded source that grows "
                   "without limit. Use a window or `ttl:`, or allow the rule where the keys are few.",
    .wrong = CLICKS
    "sink visits = clicks |> keyBy(.user) |> aggregate({ n: count() }) |> print() // warning: unbounded-state\n",
    .right = CLICKS "sink visits = clicks |> keyBy(.user) |> aggregate({ n: count() }, ttl: 7d) |> print()\n",
    .check_node = check_node,
};
