#include "compiler/review/examples.h"
#include "compiler/review/review.h"

static void check_node(const Review *review, const Node *node) {
    if (!node_refuses_tables(node)) return;
    vec_each (input, node->inputs) {
        const Node *maker = lineage_of(review, *input)->table_maker;
        if (!maker) continue;
        Diag *diag =
            review_report(review, node, "`%s` cannot take a row back, but this is a table, whose rows change and leave",
                          node->call.name);
        diag_note(diag, maker->call.span, "`%s` gives a table", maker->call.name);
        if (node->kind == NODE_SINK)
            diag_hint(diag, "`toFile` and `print` take a table, and so does a sink that is given a `key:`");
        if (node->kind == NODE_AS_OF_JOIN) diag_hint(diag, "`lookup` joins each row with what a table holds now");
        if (node->kind == NODE_EVENT_TIME)
            diag_hint(diag, "remove it, or take the time from the rows with `eventTime(.field)`");
        else
            diag_hint(diag, "`changes()` turns a table into a stream of inserts and deletes");
        return;
    }
}

const Rule *const RULE_NEEDS_STREAM = &(const Rule){
    .name = "needs-stream",
    .summary = "A table goes where rows can only be added.",
    .explanation =
        "An aggregate without a window, `latest()` and outer joins give tables, whose rows change and leave. Windows, "
        "interval and as-of joins, `running`, `ordered`, `dedupe`, `processingTime`, users' operators and "
        "`toDirectory` cannot take a row back. `changes()` turns a table into a stream of inserts and deletes. "
        "`toKafka`, `toPostgres` and `toClickHouse` take a table if they have a `key:`.",
    .wrong = ORDERS "let totals = orders |> keyBy(.country) |> aggregate({ n: count() })\n"
                    "sink report = totals |> toDirectory(\"out\", csv()) // error: needs-stream\n",
    .right = ORDERS "let totals = orders |> keyBy(.country) |> aggregate({ n: count() })\n"
                    "sink report = totals |> toFile(\"totals.csv\", csv())\n",
    .check_node = check_node,
};
