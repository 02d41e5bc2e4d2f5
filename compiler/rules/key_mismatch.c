/* The checker reports it. */
#include "compiler/base/rule.h"
#include "compiler/review/examples.h"

const Rule *const RULE_KEY_MISMATCH = &(const Rule){
    .name = "key-mismatch",
    .summary = "Streams that meet by key have keys of different types.",
    .explanation = "The two sides of a join or lookup need keys that convert to a common type, or no rows could ever "
                   "match. Convert one of them with `as`.",
    .wrong =
        ORDERS "source payments: { order: string } = fromFile(\"payments.csv\", csv())\n"
               "sink paid = join(orders |> keyBy(.id), payments |> keyBy(.order)) |> print() // error: key-mismatch\n",
    .right = ORDERS "source payments: { order: string } = fromFile(\"payments.csv\", csv())\n"
                    "sink paid = join(orders |> keyBy(.id), payments |> keyBy(.order as int)) |> print()\n",
};
