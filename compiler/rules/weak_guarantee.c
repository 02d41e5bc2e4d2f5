#include <string.h>

#include "compiler/rules/review.h"

static bool asks_for_exactly_once(const Review *review) {
    static const char wanted[] = "exactly-once";
    const IrExpr *guarantee = review_constant(review, builtin_argument(&review->graph->job, "guarantee"));
    return guarantee && guarantee->constant.text.size == strlen(wanted) &&
           memcmp(guarantee->constant.text.data, wanted, strlen(wanted)) == 0;
}

void rule_weak_guarantee(const Review *review) {
    if (!asks_for_exactly_once(review)) return;
    vec_each (node, review->graph->nodes) {
        const char *weakness = node_weakness(*node);
        if (!weakness || !lineage_of(review, *node)->is_used) continue;
        Diag *diag = review_report(review, RULE_WEAK_GUARANTEE, *node, "`%s` %s, so it is not exactly-once",
                                   (*node)->call.name, weakness);
        diag_note(diag, review->graph->job.span, "the job asks for exactly-once");
        diag_hint(diag, "use files or Kafka, or accept it with `@allow(\"weak-guarantee\")` before `%s`",
                  (*node)->declaration->name);
    }
}
