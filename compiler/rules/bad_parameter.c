#include <dflow/snapshot.h>

#include "compiler/graph/secrets.h"
#include "compiler/review/examples.h"
#include "compiler/review/review.h"
#include "runtime/base/secrets.h"

/* The library bounds a parallelism for the launch to check. Before then, another rule says it better. */
static bool is_high_parallelism(const Review *review, Span span) {
    vec_each (node, review->graph->nodes) {
        if (!(*node)->parallelism || !span_contains(span, (*node)->parallelism_span)) continue;
        const IrExpr *count = review_constant(review, (*node)->parallelism);
        if (count && count->constant.integer > DF_KEY_GROUPS) return true;
    }
    return false;
}

static bool is_written_out(const Review *review, const IrExpr *value) {
    while (value && value->kind == IR_GLOBAL) value = value->global->value;
    const IrExpr *constant = review_constant(review, value);
    return constant && constant->type->kind == TYPE_STRING && constant->constant.text.size;
}

static bool report_written_secret(const IrExpr *map, const void *context) {
    const Review *review = context;
    for (size_t i = 0; map->kind == IR_MAP && i < map->operands.count; i += 2) {
        const IrExpr *key = map->operands.items[i], *name = review_constant(review, key);
        if (!name || name->type->kind != TYPE_STRING || !df_is_secret_setting(name->constant.text) ||
            !is_written_out(review, map->operands.items[i + 1]))
            continue;
        Diag *diag = review_report_at(review, key->span, "`%.*s` is a secret, and would be compiled into the job",
                                      (int)name->constant.text.size, name->constant.text.data);
        diag_hint(diag, "take it from a param, as in `param password: string = env(\"PASSWORD\")`");
        return true;
    }
    return false;
}

/* What depends on a param cannot be computed here, and is left for the job to check at launch. */
static void check_graph(const Review *review) {
    vec_each (requirement, review->graph->requirements) {
        const IrExpr *holds = review_constant(review, requirement->condition);
        if (!holds || holds->constant.boolean || is_high_parallelism(review, requirement->span)) continue;
        const IrExpr *message = review_constant(review, requirement->message);
        df_str text = message ? message->constant.text : DF_STR("this call has an argument that cannot work");
        Diag *diag = review_report_at(review, requirement->span, "%.*s", (int)text.size, text.data);
        diag_hint(diag, "change the argument, or the constant that it comes from");
    }
    vec_each (node, review->graph->nodes)
        if (any_in_login(*node, report_written_secret, review)) return;
}

const Rule *const RULE_BAD_PARAMETER = &(const Rule){
    .name = "bad-parameter",
    .summary = "An argument has a value that cannot work.",
    .explanation = "Sizes, gaps and parallelism must be above 0, a lag cannot be negative, an address cannot be empty, "
                   "and patterns and zones must be valid. A value that depends on a param is checked when the job is "
                   "launched. A password in `config` must come from a param without a written default, "
                   "or it would be compiled into the job.",
    .wrong = TIMED_ORDERS
    "sink hourly = orders |> window(tumbling(0h)) |> aggregate({ n: count() }) |> print() // error: bad-parameter\n",
    .right = TIMED_ORDERS "sink hourly = orders |> window(tumbling(1h)) |> aggregate({ n: count() }) |> print()\n",
    .check_graph = check_graph,
};
