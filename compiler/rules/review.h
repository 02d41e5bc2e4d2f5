/* What the rules share: the graph, and what one pass over it learns about each node. */
#pragma once

#include "compiler/graph/fold.h"
#include "compiler/rules/rules.h"

/* Of a node's output. Each names the node to blame, or is NULL. A fault is forgotten below the first node that it
 * harms, so that one mistake gives one finding. */
typedef struct Lineage {
    const Node *endless_source;
    const Node *untimed_source;
    const Node *missing_lag; /* An `eventTime` over endless input. */
    const Node *table_maker;
    const Node *key_dropper;
    bool is_used; /* It reaches a sink, or something that was left out for a mistake. */
} Lineage;

typedef struct Review {
    const Graph *graph;
    Purpose purpose;
    Diags *diags;
    Folder *folder;
    const Lineage *lineages;
} Review;

const Lineage *trace_lineages(df_arena *arena, const Graph *graph);

static inline const Lineage *lineage_of(const Review *review, const Node *node) { return &review->lineages[node->id]; }
static inline bool node_is_keyed(const Node *node) { return node->key.body != NULL; }
static inline bool node_has(const Node *node, const char *argument) { return builtin_argument(&node->call, argument); }

/* What a node asks of its input. Each is defined with the rule that enforces it. */
bool node_needs_time(const Node *node);
bool node_waits_for_watermark(const Node *node);
bool node_refuses_tables(const Node *node);
bool node_needs_key(const Node *node, size_t input);
bool node_has_one_instance(const Node *node);

/* Whether `no-sink` takes the place of `unused`. */
bool review_lacks_sink(const Review *review);

/* The IR_CONSTANT that `expr` comes to. NULL if `expr` is NULL, is null or is not known before launch. */
const IrExpr *review_constant(const Review *review, const IrExpr *expr);
/* Reports at the node's call. */
DF_PRINTF(4) Diag *review_report(const Review *review, Rule rule, const Node *node, const char *format, ...);

/* These look at the whole graph. */
void rule_no_sink(const Review *review);
void rule_unused(const Review *review);
void rule_bad_parameter(const Review *review);
void rule_too_parallel(const Review *review);
void rule_weak_guarantee(const Review *review);
void rule_no_checkpoints(const Review *review);

/* These look at one node. */
void rule_no_event_time(const Review *review, const Node *node);
void rule_never_closes(const Review *review, const Node *node);
void rule_not_parallel(const Review *review, const Node *node);
void rule_needs_key(const Review *review, const Node *node);
void rule_needs_stream(const Review *review, const Node *node);
void rule_unbounded_state(const Review *review, const Node *node);
