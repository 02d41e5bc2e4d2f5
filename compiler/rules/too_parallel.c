#include <inttypes.h>

#include <dflow/snapshot.h>

#include "compiler/review/examples.h"
#include "compiler/review/review.h"

static void check_count(const Review *review, const IrExpr *parallelism, Span span) {
    const IrExpr *count = review_constant(review, parallelism);
    if (!count || count->constant.integer <= DF_KEY_GROUPS) return;
    Diag *diag = review_report_at(review, span,
                                  "a parallelism of %" PRId64 " is above the %d key groups that instances share out",
                                  count->constant.integer, DF_KEY_GROUPS);
    diag_hint(diag, "use %d or less", DF_KEY_GROUPS);
}

static void check_graph(const Review *review) {
    const IrExpr *for_job = builtin_argument(&review->graph->job, "parallelism");
    if (for_job) check_count(review, for_job, for_job->span);
    vec_each (node, review->graph->nodes) {
        if (!node_has_one_instance(*node)) check_count(review, (*node)->parallelism, (*node)->parallelism_span);
    }
}

const Rule *const RULE_TOO_PARALLEL = &(const Rule){
    .name = "too-parallel",
    .summary = "A parallelism is above the 128 key groups.",
    .explanation = "Keys are hashed into 128 groups, and an instance owns whole groups, so no more than 128 instances "
                   "can have work.",
    .wrong = ORDERS "sink totals = orders |> keyBy(.country) |> aggregate({ n: count() }) |> parallelism(200) |> "
                    "print() // error: too-parallel\n",
    .right =
        ORDERS "sink totals = orders |> keyBy(.country) |> aggregate({ n: count() }) |> parallelism(128) |> print()\n",
    .check_graph = check_graph,
};
