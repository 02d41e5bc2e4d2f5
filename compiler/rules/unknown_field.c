/* The checker reports it. */
#include "compiler/base/rule.h"
#include "compiler/review/examples.h"

const Rule *const RULE_UNKNOWN_FIELD = &(const Rule){
    .name = "unknown-field",
    .summary = "A record has no field of that name.",
    .explanation = "`map` and `aggregate` make new rows, which have only the fields written there and, after "
                   "`aggregate`, those of the key and the window. `...it` in a record keeps all the fields of the row.",
    .wrong = ORDERS "sink dear = orders |> map({ .id }) |> filter(.price > 100) |> print() // error: unknown-field\n",
    .right = ORDERS "sink dear = orders |> filter(.price > 100) |> map({ .id }) |> print()\n",
};
