#include <string.h>

#include "compiler/review/examples.h"
#include "compiler/review/review.h"

static bool asks_for_exactly_once(const Review *review) {
    static const char wanted[] = "exactly-once";
    const IrExpr *guarantee = review_constant(review, builtin_argument(&review->graph->job, "guarantee"));
    return guarantee && guarantee->constant.text.size == strlen(wanted) &&
           memcmp(guarantee->constant.text.data, wanted, strlen(wanted)) == 0;
}

static void check_graph(const Review *review) {
    if (!asks_for_exactly_once(review)) return;
    vec_each (node, review->graph->nodes) {
        const char *weakness = node_weakness(*node);
        if (!weakness || !lineage_of(review, *node)->is_used) continue;
        Diag *diag = review_report(review, *node, "`%s` %s, so it is not exactly-once", (*node)->call.name, weakness);
        diag_note(diag, review->graph->job.span, "the job asks for exactly-once");
        diag_hint(diag, "use files or Kafka, or accept it with `@allow(\"weak-guarantee\")` before `%s`",
                  (*node)->declaration->name);
    }
}

const Rule *const RULE_WEAK_GUARANTEE = &(const Rule){
    .name = "weak-guarantee",
    .may_be_allowed = true,
    .summary = "A connector cannot give the guarantee asked for.",
    .explanation = "Exactly-once needs sources that can be read again from a checkpoint and sinks that publish rows "
                   "only at a commit. A socket cannot be read again, and what has been printed cannot be taken back. "
                   "Without `guarantee`, each sink gets the best that it can give.",
    .wrong = "job { guarantee: \"exactly-once\", checkpoints: \"checkpoints/\" }\n" CLICKS
             "sink archive = clicks |> print() // error: weak-guarantee\n",
    .right = "job { guarantee: \"exactly-once\", checkpoints: \"checkpoints/\" }\n" CLICKS
             "sink archive = clicks |> toDirectory(\"out\", json())\n",
    .check_graph = check_graph,
};
