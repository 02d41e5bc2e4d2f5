/* What each operator keeps between rows, and for how long. */
#include "compiler/plan/view/view.h"

static const char *operator_contents(const View *view, const Node *node) {
    const Keyed *keyed = view->keyed[node->id];
    return df_arena_printf(view->arena, "its own variables and timers%s%s",
                           node->user_operator->is_keyed ? ", by key" : "",
                           keyed->in_time_order ? ", and rows until the watermark passes them" : "");
}

/* Otherwise an aggregate keeps only its aggregators' state. */
static bool keeps_rows(const View *view, const Node *node) {
    bool has_ttl = node_has(node, "ttl");
    if (node->kind == NODE_RUNNING) return node_has(node, "last") || node_has(node, "over");
    if (!flow_of(view->plan, node->inputs.items[0])->retracts) return false;
    vec_each (call, node->aggregation->calls)
        if (!call->remove) return true;
    return has_ttl;
}

static const char *contents(const View *view, const Node *node) {
    switch (node->kind) {
    case NODE_SOURCE: return "the position and watermark of each split";
    case NODE_SINK: return "all rows";
    case NODE_LOOKUP:
        if (lookup_is_changing(view->plan->flows, node)) return "the rows of the right side, by key";
        return "all rows of the right side, in one table that all threads share";
    case NODE_JOIN: return "the rows of both sides, by key";
    case NODE_AS_OF_JOIN: return "the newest right rows of each key, and left rows until the watermark passes them";
    case NODE_ORDERED: return "rows until the watermark passes them";
    case NODE_DEDUPE: return "each key seen";
    case NODE_LATEST:
        return flow_of(view->plan, node->inputs.items[0])->retracts ? "the rows of each key"
                                                                    : "the last row of each key";
    case NODE_OPERATOR: return operator_contents(view, node);
    default: break;
    }
    const char *calls = "";
    vec_each (call, node->aggregation->calls)
        calls = df_arena_printf(view->arena, "%s%s%s", calls, *calls ? ", " : "", call->name);
    bool is_keyed = node->inputs.items[0]->key.body, is_windowed = node->inputs.items[0]->kind == NODE_WINDOW;
    const char *scope = is_keyed ? (is_windowed ? " for each key and window" : " for each key")
                                 : (is_windowed ? " for each window" : "");
    if (keeps_rows(view, node)) calls = node_has(node, "last") ? "the last rows" : "the rows";
    return df_arena_printf(view->arena, "%s%s", *calls ? calls : "an entry", scope);
}

static const char *lifetime(const Node *node) {
    if (node->kind == NODE_SOURCE || node->kind == NODE_ORDERED || node->kind == NODE_OPERATOR ||
        node->kind == NODE_AS_OF_JOIN)
        return "";
    if (node->inputs.items[0]->kind == NODE_WINDOW)
        return node->is_table ? ", until its `allowedLateness` is over" : ", until the window closes";
    if (node_has(node, "ttl")) return ", until its `ttl` runs out";
    if (node_has(node, "before")) return ", while another row could match";
    if (node_has(node, "within")) return ", until `within` has passed";
    return node_has(node, "over") ? ", until `over` has passed" : ", until the input ends";
}

const char *state_of(const View *view, const Node *node) {
    const char *filed = node->uid ? df_arena_printf(view->arena, " (uid `%s`)", node->uid) : "";
    return df_arena_printf(view->arena, "%s%s%s", contents(view, node), lifetime(node), filed);
}
