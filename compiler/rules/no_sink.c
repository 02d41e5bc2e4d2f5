#include "compiler/rules/review.h"

bool review_lacks_sink(const Review *review) {
    vec_each (node, review->graph->nodes) {
        if ((*node)->kind == NODE_SINK) return false;
    }
    return !review->graph->has_broken_sink;
}

static const Declaration *first_source(const Graph *graph) {
    const Declaration *first = NULL;
    vec_each (node, graph->nodes) {
        const Declaration *declaration = (*node)->declaration;
        if ((*node)->kind == NODE_SOURCE && (!first || declaration->span.start < first->span.start))
            first = declaration;
    }
    return first;
}

void rule_no_sink(const Review *review) {
    if (review->purpose == PURPOSE_TEST || !review_lacks_sink(review)) return;
    const Declaration *source = first_source(review->graph);
    if (source) {
        Diag *diag = diag_report(review->diags, RULE_NO_SINK, source->span,
                                 "the pipeline has no sink, so the rows of `%s` go nowhere", source->name);
        diag_hint(diag, "add one, such as `sink output = %s |> print()`", source->name);
    } else if (review->purpose == PURPOSE_BUILD && review->diags->error_count == 0) {
        Diag *diag = diag_report(review->diags, RULE_NO_SINK, (Span){.file = review->graph->file},
                                 "there is nothing to run, because the file has no sink");
        diag_hint(diag, "add a `source` and a `sink`, or run the file that imports this one");
    }
}
