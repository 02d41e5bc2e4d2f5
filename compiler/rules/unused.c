#include <stdlib.h>

#include "compiler/rules/review.h"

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
    Diag *diag = diag_report(review->diags, RULE_UNUSED, declaration->span, "the %s `%s` reaches no sink",
                             is_source ? "source" : "stream", declaration->name);
    diag_hint(diag, "lead it to a sink, or remove it");
}

void rule_unused(const Review *review) {
    if (review->purpose == PURPOSE_TEST || review_lacks_sink(review)) return;
    Nodes nodes = {0};
    vec_each (node, review->graph->nodes) vec_push(review->diags->arena, &nodes, *node);
    if (nodes.count) qsort((void *)nodes.items, nodes.count, sizeof(Node *), by_declaration);
    for (size_t start = 0, end = 1; start < nodes.count; start = end++) {
        while (end < nodes.count && nodes.items[end]->declaration == nodes.items[start]->declaration) end++;
        judge(review, nodes.items + start, end - start);
    }
}
