#include "compiler/rules/review.h"

static bool aggregators_read_time(const Aggregation *aggregation) {
    vec_each (call, aggregation->calls) {
        if (call->reads_time && !call->is_library) return true; /* The library's fall back on the order of arrival. */
    }
    return false;
}

bool node_needs_time(const Node *node) {
    switch (node->kind) {
    case NODE_AGGREGATE: return aggregators_read_time(node->aggregation);
    case NODE_RUNNING: return node_has(node, "over") || aggregators_read_time(node->aggregation);
    case NODE_DEDUPE: return node_has(node, "within");
    case NODE_OPERATOR: return node->user_operator->uses_time;
    default: return node_waits_for_watermark(node);
    }
}

void rule_no_event_time(const Review *review, const Node *node) {
    if (!node_needs_time(node)) return;
    vec_each (input, node->inputs) {
        const Node *source = lineage_of(review, *input)->untimed_source;
        if (!source || ((*input)->is_table && node_refuses_tables(node))) continue;
        Diag *diag = review_report(review, RULE_NO_EVENT_TIME, node,
                                   "`%s` needs each row's time, but these rows have none", node->call.name);
        diag_note(diag, source->call.span, "they come from here");
        diag_hint(diag,
                  "follow the source with `|> eventTime(.field)`, or with `|> processingTime()` to use the clock");
        return;
    }
}
