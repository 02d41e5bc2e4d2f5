#include "compiler/review/examples.h"
#include "compiler/review/review.h"

static void check_node(const Review *review, const Node *node) {
    if (!node_needs_time(node)) return;
    vec_each (input, node->inputs) {
        const Node *source = lineage_of(review, *input)->untimed_source;
        if (!source || ((*input)->is_table && node_refuses_tables(node))) continue;
        Diag *diag =
            review_report(review, node, "`%s` needs each row's time, but these rows have none", node->call.name);
        diag_note(diag, source->call.span, "they come from here");
        diag_hint(diag,
                  "follow the source with `|> eventTime(.field)`, or with `|> processingTime()` to use the clock");
        return;
    }
}

const Rule *const RULE_NO_EVENT_TIME = &(const Rule){
    .name = "no-event-time",
    .summary = "An operator needs each row's time, and the rows have none.",
    .explanation =
        "Time windows, joins by time, `ordered`, `running` with `over:`, `dedupe` with `within:` and operators that "
        "set timers need a time for every row. Give it after the source with `eventTime(.field)`, or use the clock "
        "with `processingTime()`. Every input of a `union` needs its own.",
    .wrong = ORDERS
    "sink hourly = orders |> window(tumbling(1h)) |> aggregate({ n: count() }) |> print() // error: no-event-time\n",
    .right = TIMED_ORDERS "sink hourly = orders |> window(tumbling(1h)) |> aggregate({ n: count() }) |> print()\n",
    .check_node = check_node,
};
