#include "compiler/graph/nodes.h"

bool node_judges_lateness(const Node *node) {
    switch (node->kind) {
    case NODE_WINDOW: return !builtin_is(&node->window, "counting");
    case NODE_JOIN: return node_has(node, "before");
    case NODE_AS_OF_JOIN:
    case NODE_ORDERED: return true;
    default: return false;
    }
}

bool node_waits_for_watermark(const Node *node) {
    return node_judges_lateness(node) || (node->kind == NODE_OPERATOR && node->user_operator->on_timer.body);
}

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

bool node_refuses_tables(const Node *node) {
    switch (node->kind) {
    case NODE_WINDOW:
    case NODE_RUNNING:
    case NODE_ORDERED:
    case NODE_DEDUPE:
    case NODE_AS_OF_JOIN:
    case NODE_OPERATOR: return true;
    case NODE_EVENT_TIME: return node->function.body == NULL; /* `processingTime`. */
    case NODE_JOIN: return node_waits_for_watermark(node);
    case NODE_SINK: return !node->traits.takes_tables;
    default: return false;
    }
}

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

const Node *parallelism_owner(const Node *node) {
    if (node->kind != NODE_EVENT_TIME) return node;
    const Node *input = node->inputs.items[0];
    return input->kind == NODE_SOURCE && input->declaration == node->declaration ? input : node;
}

bool node_has_one_instance(const Node *node) {
    node = parallelism_owner(node);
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

const char *node_weakness(const Node *node) {
    if (node->kind == NODE_SOURCE && !node->traits.replayable) return "cannot read its rows again after a crash";
    if (node->kind == NODE_SINK && !node->traits.transactional) return "may write rows again after a crash";
    return NULL;
}
