#include <inttypes.h>

#include "compiler/rules/review.h"

enum { KEY_GROUPS = 128 };

static void check_count(const Review *review, const IrExpr *parallelism, Span span) {
    const IrExpr *count = review_constant(review, parallelism);
    if (!count || count->constant.integer <= KEY_GROUPS) return;
    Diag *diag = diag_report(review->diags, RULE_TOO_PARALLEL, span,
                             "a parallelism of %" PRId64 " is above the %d key groups that instances share out",
                             count->constant.integer, KEY_GROUPS);
    diag_hint(diag, "use %d or less", KEY_GROUPS);
}

void rule_too_parallel(const Review *review) {
    const IrExpr *for_job = builtin_argument(&review->graph->job, "parallelism");
    if (for_job) check_count(review, for_job, for_job->span);
    vec_each (node, review->graph->nodes) {
        if (!node_has_one_instance(*node)) check_count(review, (*node)->parallelism, (*node)->parallelism_span);
    }
}
