#include <string.h>

#include "compiler/rules/review.h"

bool node_waits_for_watermark(const Node *node) {
    switch (node->kind) {
    case NODE_WINDOW: return strcmp(node->window.name, "counting") != 0;
    case NODE_JOIN: return node_has(node, "before");
    case NODE_AS_OF_JOIN:
    case NODE_ORDERED: return true;
    case NODE_OPERATOR: return node->user_operator->on_timer.body != NULL;
    default: return false;
    }
}

static void check_lag(const Review *review, const Node *node) {
    vec_each (input, node->inputs) {
        const Node *event_time = lineage_of(review, *input)->missing_lag;
        if (!event_time) continue;
        Diag *diag = review_report(review, RULE_NEVER_CLOSES, node, "`%s` would wait for ever, because `%s` never ends",
                                   node->call.name, lineage_of(review, event_time)->endless_source->declaration->name);
        diag_note(diag, event_time->call.span, "without `lag`, time stands still until the input ends");
        diag_hint(diag, "say how far out of order rows may arrive, such as `lag: 5s`");
        return;
    }
}

static void check_end(const Review *review, const Node *sink) {
    const Node *source = lineage_of(review, sink)->endless_source;
    if (!source) return;
    bool only_sorts = !sink->traits.waits_for_end || (sink->function.body && strcmp(sink->call.name, "print") == 0);
    Diag *diag =
        review_report(review, RULE_NEVER_CLOSES, sink, "`%s` waits for the end of its input, but `%s` never ends",
                      only_sorts ? "orderBy" : sink->call.name, source->declaration->name);
    diag_note(diag, source->call.span, "this source is unbounded");
    diag_hint(diag, "%s, or make the source bounded",
              only_sorts ? "leave out `orderBy`" : "write with `toDirectory`, which adds files as rows arrive");
}

void rule_never_closes(const Review *review, const Node *node) {
    if (node_waits_for_watermark(node)) check_lag(review, node);
    if (node->kind == NODE_SINK && (node->traits.waits_for_end || node->function.body)) check_end(review, node);
}
