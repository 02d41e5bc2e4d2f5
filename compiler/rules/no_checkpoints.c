#include "compiler/review/examples.h"
#include "compiler/review/review.h"

static void check_graph(const Review *review) {
    const Builtin *job = &review->graph->job;
    if (review->graph->has_broken_job || !builtin_argument(job, "guarantee") || builtin_argument(job, "checkpoints"))
        return;
    Diag *diag =
        review_report_at(review, job->span, "the job asks for a guarantee, but has nowhere to keep checkpoints");
    diag_hint(diag, "add `checkpoints: \"checkpoints/\"`; if it is always launched with `--checkpoints`, write "
                    "`@allow(\"no-checkpoints\")` before `job`");
}

const Rule *const RULE_NO_CHECKPOINTS = &(const Rule){
    .name = "no-checkpoints",
    .may_be_allowed = true,
    .summary = "A guarantee is asked for without checkpoints.",
    .explanation = "A job keeps a guarantee by resuming from a checkpoint. Name a place for them, or allow this rule "
                   "if the job is always launched with `--checkpoints`.",
    .wrong = "job { guarantee: \"exactly-once\" } // error: no-checkpoints\n" CLICKS
             "sink archive = clicks |> toDirectory(\"out\", json())\n",
    .right = "job { guarantee: \"exactly-once\", checkpoints: \"checkpoints/\" }\n" CLICKS
             "sink archive = clicks |> toDirectory(\"out\", json())\n",
    .check_graph = check_graph,
};
