#include "compiler/rules/review.h"

void rule_no_checkpoints(const Review *review) {
    const Builtin *job = &review->graph->job;
    if (review->graph->has_broken_job || !builtin_argument(job, "guarantee") || builtin_argument(job, "checkpoints"))
        return;
    Diag *diag = diag_report(review->diags, RULE_NO_CHECKPOINTS, job->span,
                             "the job asks for a guarantee, but has nowhere to keep checkpoints");
    diag_hint(diag, "add `checkpoints: \"checkpoints/\"`; if it is always launched with `--checkpoints`, write "
                    "`@allow(\"no-checkpoints\")` before `job`");
}
