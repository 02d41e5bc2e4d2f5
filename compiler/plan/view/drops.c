/* Every place where a row can go no further. */
#include <string.h>

#include "compiler/plan/view/view.h"

static void add_drop(View *view, const Node *node, const char *rows) {
    vec_push(view->arena, &view->drops, (ViewDrop){node, rows});
}

static bool may_have_gaps(const View *view, const Builtin *window) {
    const IrExpr *every = builtin_argument(window, "every");
    if (!every) return false;
    Folded size = fold(view->folder, builtin_argument(window, "size")), step = fold(view->folder, every);
    return size.outcome != FOLD_VALUE || step.outcome != FOLD_VALUE ||
           step.value->constant.integer > size.value->constant.integer;
}

static const char *unmatched_rows(const Node *node) {
    if (node->keeps_unmatched[1]) return NULL;
    if (node->keeps_unmatched[0]) return node->kind == NODE_LOOKUP ? NULL : "right rows that match no left row";
    return node->kind == NODE_LOOKUP ? "left rows with no match, or a null key" : "rows with no match, or a null key";
}

static const char *own_drops(const View *view, const Node *node) {
    switch (node->kind) {
    case NODE_FILTER: return "rows that fail the test";
    case NODE_FILTER_MAP: return "rows that give null";
    case NODE_FLAT_MAP: return "rows that give an empty list";
    case NODE_WINDOW:
        return may_have_gaps(view, &node->window) ? "rows between two windows, if `every` is above the size" : NULL;
    case NODE_LOOKUP:
    case NODE_JOIN:
    case NODE_AS_OF_JOIN: return unmatched_rows(node);
    case NODE_DEDUPE: return "rows whose key has been seen";
    case NODE_LATEST: return "rows that a later one replaces";
    case NODE_OPERATOR: return "rows that it does not emit";
    case NODE_SINK: return node->traits.discards ? "all rows" : NULL;
    default: return NULL;
    }
}

/* Of a node's rows. */
typedef struct Lateness {
    bool is_possible; /* Some were stamped with a watermark that may be past them. */
    bool may_be_idle; /* So where they meet others, time may have gone on without them. */
} Lateness;

static void trace_lateness(const Node *node, Lateness *all) {
    Lateness *own = &all[node->id];
    size_t input_count = driving_input_count(node);
    for (size_t i = 0; i < input_count; i++) {
        Lateness input = all[node->inputs.items[i]->id];
        own->is_possible |= input.is_possible || (input.may_be_idle && input_count > 1);
        own->may_be_idle |= input.may_be_idle;
    }
    if (node->kind == NODE_AGGREGATE) own->is_possible = false;
    if (node->kind != NODE_EVENT_TIME) return;
    own->is_possible = node_has(node, "lag");
    own->may_be_idle = node_has(node, "idle");
}

/* A join's `late` also takes the late rows of its windows. */
static bool keeps_late_rows(const View *view, const Node *node) {
    if (plan_has_consumer(view->plan, node, NODE_LATE)) return true;
    if (node->kind != NODE_WINDOW) return false;
    vec_each (other, view->plan->graph->nodes)
        vec_each (input, (*other)->inputs)
            if (*input == node && flow_of(view->plan, *other)->reaches_sink &&
                !((*other)->kind == NODE_JOIN && plan_has_consumer(view->plan, *other, NODE_LATE)))
                return false;
    return true;
}

void view_drops(View *view) {
    const Graph *graph = view->plan->graph;
    Lateness *lateness = DF_NEW_ARRAY(view->arena, Lateness, graph->nodes.count);
    vec_each (each, graph->nodes) {
        const Node *node = *each;
        if (!flow_of(view->plan, node)->reaches_sink) continue;
        trace_lateness(node, lateness);
        if (lateness[node->id].is_possible && node_judges_lateness(node) && !keeps_late_rows(view, node))
            add_drop(view, node, "late rows, with a warning; `late` would keep them");
        const char *rows = own_drops(view, node);
        if (rows) add_drop(view, node, rows);
        if (node_has(node, "ttl")) add_drop(view, node, "what it keeps for a key, when the `ttl` runs out");
    }
}
