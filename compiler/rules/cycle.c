/* The checker reports it. */
#include "compiler/base/rule.h"
#include "compiler/review/examples.h"

const Rule *const RULE_CYCLE = &(const Rule){
    .name = "cycle",
    .summary = "A stream or constant depends on itself.",
    .explanation = "Rows flow one way, from sources to sinks, and a constant cannot be computed from itself. The "
                   "finding shows the loop. To feed rows back, write them to a topic that a source reads.",
    .wrong = ORDERS "let all = union(orders, all |> filter(.price > 100)) // error: cycle\n"
                    "sink report = all |> print()\n",
    .right = ORDERS "let all = union(orders, orders |> filter(.price > 100))\n"
                    "sink report = all |> print()\n",
};
