#include "compiler/rules/review.h"

/* The library bounds a parallelism for the launch to check. Before then, another rule says it better. */
static bool is_high_parallelism(const Review *review, Span span) {
    vec_each (diag, review->diags->found) {
        bool is_about_it = (*diag)->rule == RULE_TOO_PARALLEL || (*diag)->rule == RULE_NOT_PARALLEL;
        if (is_about_it && span_contains(span, (*diag)->span)) return true;
    }
    return false;
}

/* What depends on a param cannot be computed here, and is left for the job to check at launch. */
void rule_bad_parameter(const Review *review) {
    vec_each (requirement, review->graph->requirements) {
        const IrExpr *holds = review_constant(review, requirement->condition);
        if (!holds || holds->constant.boolean || is_high_parallelism(review, requirement->span)) continue;
        const IrExpr *message = review_constant(review, requirement->message);
        df_str text = message ? message->constant.text : DF_STR("this call has an argument that cannot work");
        Diag *diag =
            diag_report(review->diags, RULE_BAD_PARAMETER, requirement->span, "%.*s", (int)text.size, text.data);
        diag_hint(diag, "change the argument, or the constant that it comes from");
    }
}
