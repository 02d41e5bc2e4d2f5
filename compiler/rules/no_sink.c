#include "compiler/review/review.h"

static const Declaration *first_source(const Graph *graph) {
    const Declaration *first = NULL;
    vec_each (node, graph->nodes) {
        const Declaration *declaration = (*node)->declaration;
        if ((*node)->kind == NODE_SOURCE && (!first || declaration->span.start < first->span.start))
            first = declaration;
    }
    return first;
}

static void check_graph(const Review *review) {
    if (review->purpose == PURPOSE_TEST || !review_lacks_sink(review)) return;
    const Declaration *source = first_source(review->graph);
    if (source) {
        Diag *diag = review_report_at(review, source->span, "the pipeline has no sink, so the rows of `%s` go nowhere",
                                      source->name);
        diag_hint(diag, "add one, such as `sink output = %s |> print()`", source->name);
    } else if (review->purpose == PURPOSE_BUILD && review->is_sound) {
        Diag *diag = review_report_at(review, (Span){.file = review->graph->file},
                                      "there is nothing to run, because the file has no sink");
        diag_hint(diag, "add a `source` and a `sink`, or run the file that imports this one");
    }
}

const Rule *const RULE_NO_SINK = &(const Rule){
    .name = "no-sink",
    .summary = "The pipeline writes nothing.",
    .explanation = "A file that has a source, or that is being built, needs a sink. A file of types and functions "
                   "alone passes `dflow check`.",
    .wrong = "source numbers: int = fromSequence(count: 10) // error: no-sink\n",
    .right = "source numbers: int = fromSequence(count: 10)\n"
             "sink report = numbers |> print()\n",
    .check_graph = check_graph,
};
