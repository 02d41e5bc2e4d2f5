/* The checker reports it. */
#include "compiler/base/rule.h"

const Rule *const RULE_UNMET_CONSTRAINT = &(const Rule){
    .name = "unmet-constraint",
    .summary = "A type lacks what a generic function asks of it.",
    .explanation = "`Num` is `int`, `float` or a decimal. `Ord` is a scalar or a record of them. `Key` has no `float`, "
                   "`map` or `json` inside. `{ field: T }` is a record with at least those fields.",
    .wrong = "fn twice<N: Num>(x: N) = x + x\n"
             "let echo = twice(\"ha\") // error: unmet-constraint\n",
    .right = "fn twice<N: Num>(x: N) = x + x\n"
             "let four = twice(2)\n",
};
