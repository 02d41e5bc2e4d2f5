/* What a rule is given: the graph, which it never changes, and what one pass over it learns about each node. */
#pragma once

#include "compiler/graph/fold.h"
#include "compiler/graph/nodes.h"
#include "compiler/review/check.h"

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
    df_arena *arena;
    const Rule *rule; /* That is being run. */
    const Graph *graph;
    bool is_sound; /* The checker found no error, so nothing is missing from the graph. */
    Purpose purpose;
    const Version *against; /* May be NULL. */
    Diags *diags;
    Folder *folder;
    const Lineage *lineages;
} Review;

const Lineage *trace_lineages(df_arena *arena, const Graph *graph);

static inline const Lineage *lineage_of(const Review *review, const Node *node) { return &review->lineages[node->id]; }

/* Whether `no-sink` takes the place of `unused`. */
bool review_lacks_sink(const Review *review);

/* The IR_CONSTANT that `expr` comes to. NULL if `expr` is NULL, is null or is not known before launch. */
const IrExpr *review_constant(const Review *review, const IrExpr *expr);
/* A finding of the rule, at the node's call or at any place. */
DF_PRINTF(3) Diag *review_report(const Review *review, const Node *node, const char *format, ...);
#define review_report_at(review, span, ...) diag_report((review)->diags, (review)->rule, span, __VA_ARGS__)
