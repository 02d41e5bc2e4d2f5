/* What each operator keeps between rows, and for how long. */
#include "compiler/plan/view/view.h"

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
    case NODE_LATEST: return "the last row of each key";
    case NODE_OPERATOR:
        return node->user_operator->is_keyed ? "its own variables and timers, by key" : "its own variables and timers";
    default: break;
    }
    const char *calls = "";
    vec_each (call, node->aggregation->calls)
        calls = df_arena_printf(view->arena, "%s%s%s", calls, *calls ? ", " : "", call->name);
    bool is_keyed = node->inputs.items[0]->key.body, is_windowed = node->inputs.items[0]->kind == NODE_WINDOW;
    const char *scope = is_keyed ? (is_windowed ? " for each key and window" : " for each key")
                                 : (is_windowed ? " for each window" : "");
    return df_arena_printf(view->arena, "%s%s", *calls ? calls : "an entry", scope);
}

static const char *lifetime(const Node *node) {
    if (node->kind == NODE_SOURCE || node->kind == NODE_ORDERED || node->kind == NODE_OPERATOR ||
        node->kind == NODE_AS_OF_JOIN)
        return "";
    if (node->inputs.items[0]->kind == NODE_WINDOW) return ", until the window closes";
    if (builtin_argument(&node->call, "ttl")) return ", until its `ttl` runs out";
    bool is_bounded_in_time = builtin_argument(&node->call, "before") || builtin_argument(&node->call, "within");
    return is_bounded_in_time ? ", while another row could match" : ", until the input ends";
}

const char *state_of(const View *view, const Node *node) {
    const char *filed = node->uid ? df_arena_printf(view->arena, " (uid `%s`)", node->uid) : "";
    return df_arena_printf(view->arena, "%s%s%s", contents(view, node), lifetime(node), filed);
}
