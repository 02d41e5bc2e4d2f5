#include <stdlib.h>

#include "compiler/review/examples.h"
#include "compiler/review/review.h"

static int by_declaration(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)(*(const Node *const *)left)->declaration;
    uintptr_t b = (uintptr_t)(*(const Node *const *)right)->declaration;
    return (a > b) - (a < b);
}

/* One used node is enough: a source may feed only `rejected`, which leaves its `eventTime` idle. */
static void judge(const Review *review, const Node *const *nodes, size_t count) {
    bool is_source = false;
    for (size_t i = 0; i < count; i++) {
        if (lineage_of(review, nodes[i])->is_used) return;
        is_source |= nodes[i]->kind == NODE_SOURCE;
    }
    const Declaration *declaration = nodes[0]->declaration;
    Diag *diag = review_report_at(review, declaration->span, "the %s `%s` reaches no sink",
                                  is_source ? "source" : "stream", declaration->name);
    diag_hint(diag, "lead it to a sink, or remove it");
}

static void check_graph(const Review *review) {
    if (review->purpose == PURPOSE_TEST || review_lacks_sink(review)) return;
    Nodes nodes = {0};
    vec_each (node, review->graph->nodes) vec_push(review->arena, &nodes, *node);
    if (nodes.count) qsort((void *)nodes.items, nodes.count, sizeof(Node *), by_declaration);
    for (size_t start = 0, end = 1; start < nodes.count; start = end++) {
        while (end < nodes.count && nodes.items[end]->declaration == nodes.items[start]->declaration) end++;
        judge(review, nodes.items + start, end - start);
    }
}

const Rule *const RULE_UNUSED = &(const Rule){
    .name = "unused",
    .severity = SEVERITY_WARNING,
    .summary = "A source or stream reaches no sink.",
    .explanation =
        "Only what leads to a sink is run. Often a later step reads the stream from before this one by mistake.",
    .wrong = ORDERS "let dear = orders |> filter(.price > 100) // warning: unused\n"
                    "sink report = orders |> print()\n",
    .right = ORDERS "let dear = orders |> filter(.price > 100)\n"
                    "sink report = dear |> print()\n",
    .check_graph = check_graph,
};
