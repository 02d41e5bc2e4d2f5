
#include "compiler/review/examples.h"
#include "compiler/review/review.h"

static void check_lag(const Review *review, const Node *node) {
    vec_each (input, node->inputs) {
        const Node *event_time = lineage_of(review, *input)->missing_lag;
        if (!event_time) continue;
        Diag *diag = review_report(review, node, "`%s` would wait for ever, because `%s` never ends", node->call.name,
                                   lineage_of(review, event_time)->endless_source->declaration->name);
        diag_note(diag, event_time->call.span, "without `lag`, time stands still until the input ends");
        diag_hint(diag, "say how far out of order rows may arrive, such as `lag: 5s`");
        return;
    }
}

static void check_end(const Review *review, const Node *sink) {
    const Node *source = lineage_of(review, sink)->endless_source;
    if (!source) return;
    bool only_sorts = !sink->traits.waits_for_end;
    Diag *diag = review_report(review, sink, "`%s` waits for the end of its input, but `%s` never ends",
                               only_sorts ? "orderBy" : sink->call.name, source->declaration->name);
    diag_note(diag, source->call.span, "this source is unbounded");
    diag_hint(diag, "%s, or make the source bounded",
              only_sorts ? "leave out `orderBy`" : "write with `toDirectory`, which adds files as rows arrive");
}

static void check_node(const Review *review, const Node *node) {
    if (node_waits_for_watermark(node)) check_lag(review, node);
    if (node->kind == NODE_SINK && (node->traits.waits_for_end || node->function.body)) check_end(review, node);
}

const Rule *const RULE_NEVER_CLOSES = &(const Rule){
    .name = "never-closes",
    .summary = "An operator waits for the end of input that never ends.",
    .explanation = "Without `lag`, the watermark waits for the end of input, so on an unbounded source no window "
                   "closes and no timer fires. `toFile` and `orderBy` also wait for the end. Give `eventTime` a `lag`, "
                   "write with `toDirectory`, or make the source bounded.",
    .wrong = CLICKS
    "let timed = clicks |> eventTime(.ts)\n"
    "sink hourly = timed |> window(tumbling(1h)) |> aggregate({ n: count() }) |> print() // error: never-closes\n",
    .right = CLICKS "let timed = clicks |> eventTime(.ts, lag: 5s)\n"
                    "sink hourly = timed |> window(tumbling(1h)) |> aggregate({ n: count() }) |> print()\n",
    .check_node = check_node,
};
