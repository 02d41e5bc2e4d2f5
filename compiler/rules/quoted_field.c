#include "compiler/graph/walk.h"
#include "compiler/review/examples.h"
#include "compiler/review/review.h"

typedef struct Reading {
    const Review *review;
    const Type *row;
} Reading;

/* Only a literal counts: a constant with a name is meant as it is. */
static void check_value(const Reading *reading, const IrExpr *value) {
    if (!value || value->kind != IR_CONSTANT || value->type->kind != TYPE_STRING) return;
    const char *name = df_arena_text(reading->review->arena, value->constant.text.data, value->constant.text.size);
    if (reading->row->kind != TYPE_RECORD || !type_find_field(reading->row, name)) return;
    Diag *diag = review_report_at(reading->review, value->span,
                                  "this is the same text for every row, and not the field `%s`", name);
    diag_hint(diag, "a field is read with a dot and no quotes: `.%s`", name);
}

static bool check_comparison(const IrExpr *expr, const void *reading) {
    if (expr->kind != IR_EQUAL && expr->kind != IR_NOT_EQUAL) return false;
    if (expr->operands.items[1]->kind == IR_CONSTANT) check_value(reading, expr->operands.items[0]);
    return false;
}

static void check_node(const Review *review, const Node *node) {
    if (!node->inputs.count) return;
    Reading reading = {review, input_of(node)->row};
    if (node->kind == NODE_KEY_BY) check_value(&reading, node->key.body);
    if (node->kind == NODE_FILTER) ir_any(node->function.body, check_comparison, &reading);
    if (node->kind == NODE_SINK || node->kind == NODE_LOOKUP) check_value(&reading, node->function.body);
    check_value(&reading, node->sink_key.body);
    if (!node->aggregation) return;
    vec_each (call, node->aggregation->calls) {
        vec_each (argument, call->arguments) check_value(&reading, *argument);
    }
}

#define COUNTED " |> aggregate({ n: count() }) |> print()"

const Rule *const RULE_QUOTED_FIELD = &(const Rule){
    .name = "quoted-field",
    .severity = SEVERITY_WARNING,
    .summary = "A field's name is in quotes, so it is only text.",
    .explanation = "Spark, pandas and SQL name a column in quotes. In dflow that is a string, so `keyBy(\"country\")` "
                   "puts all rows in one group, and `countDistinct(\"user\")` is 1. Write `.country`.",
    .wrong = ORDERS "sink counts = orders |> keyBy(\"country\")" COUNTED " // warning: quoted-field\n",
    .right = ORDERS "sink counts = orders |> keyBy(.country)" COUNTED "\n",
    .check_node = check_node,
};
