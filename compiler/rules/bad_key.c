/* The checker reports it. */
#include "compiler/base/rule.h"
#include "compiler/review/examples.h"

const Rule *const RULE_BAD_KEY = &(const Rule){
    .name = "bad-key",
    .summary = "A key holds a float, a map or JSON.",
    .explanation =
        "Rows with equal keys must always meet, and floats that look equal often differ in their last digits. Convert "
        "a float to an `int` or a decimal, and take from a map or from JSON the part that identifies the row. The "
        "`key` of a sink into a database must be fields of the row, since it names columns.",
    .wrong = ORDERS "sink prices = orders |> keyBy(.price) |> aggregate({ n: count() }) |> print() // error: bad-key\n",
    .right = ORDERS "sink prices = orders |> keyBy(.price as decimal(2)) |> aggregate({ n: count() }) |> print()\n",
};
