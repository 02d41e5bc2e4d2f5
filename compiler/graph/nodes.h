/* What a node is and what it asks of its input, so that the rules, the planner and the emitters agree. */
#pragma once

#include "compiler/graph/graph.h"

static inline const Node *input_of(const Node *node) { return node->inputs.items[0]; }
static inline bool node_is_keyed(const Node *node) { return node->key.body != NULL; }
static inline bool node_is_connector(const Node *node) { return node->kind == NODE_SOURCE || node->kind == NODE_SINK; }

/* Of an operator. What a connector calls `ttl` or `last` is its own affair. */
static inline bool node_has(const Node *node, const char *argument) {
    return !node_is_connector(node) && builtin_argument(&node->call, argument);
}

/* `map`, `filter`, `flatMap` or `filterMap`. */
static inline bool node_is_transform(const Node *node) {
    return node->kind >= NODE_MAP && node->kind <= NODE_FILTER_MAP;
}

/* The right side of a lookup is only consulted: it gives the output neither its rows' time nor its end. */
static inline size_t driving_input_count(const Node *node) {
    return node->kind == NODE_LOOKUP ? 1 : node->inputs.count;
}

bool node_judges_lateness(const Node *node);
bool node_waits_for_watermark(const Node *node);
bool node_needs_time(const Node *node);
bool node_refuses_tables(const Node *node);
bool node_needs_key(const Node *node, size_t input);

/* The node itself, but that in a `source` declaration a parallelism written after `eventTime` is the source's. */
const Node *parallelism_owner(const Node *node);
bool node_has_one_instance(const Node *node);

/* What keeps a source or sink from being exactly-once, to follow its name; or NULL. */
const char *node_weakness(const Node *node);
