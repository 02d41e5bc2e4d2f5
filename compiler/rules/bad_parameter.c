#include <string.h>

#include "compiler/graph/secrets.h"
#include "compiler/rules/review.h"
#include "runtime/base/secrets.h"

/* The library bounds a parallelism for the launch to check. Before then, another rule says it better. */
static bool is_high_parallelism(const Review *review, Span span) {
    vec_each (diag, review->diags->found) {
        bool is_about_it = (*diag)->rule == RULE_TOO_PARALLEL || (*diag)->rule == RULE_NOT_PARALLEL;
        if (is_about_it && span_contains(span, (*diag)->span)) return true;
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
        Diag *diag = diag_report(review->diags, RULE_BAD_PARAMETER, key->span,
                                 "`%.*s` is a secret, and would be compiled into the job",
                                 (int)name->constant.text.size, name->constant.text.data);
        diag_hint(diag, "take it from a param, as in `param password: string = env(\"PASSWORD\")`");
        return true;
    }
    return false;
}

static void report_written_registry_login(const Review *review, const Node *node) {
    const IrExpr *address = builtin_argument(&node->format, "registry");
    while (address && (address->kind == IR_GLOBAL || address->kind == IR_SOME))
        address = address->kind == IR_SOME ? address->operands.items[0] : address->global->value;
    address = review_constant(review, address);
    if (!address || address->kind != IR_CONSTANT ||
        !memchr(address->constant.text.data, '@', address->constant.text.size))
        return;
    Diag *diag = diag_report(review->diags, RULE_BAD_PARAMETER, node->format.span,
                             "`registry` holds credentials, which would be compiled into the job");
    diag_hint(diag, "take it from a param, as in `param registry: string = env(\"REGISTRY\")`");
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
    vec_each (node, review->graph->nodes) report_written_registry_login(review, *node);
    vec_each (node, review->graph->nodes)
        if (any_in_login(*node, report_written_secret, review)) return;
}
