/* The checker reports it. */
#include "compiler/base/rule.h"
#include "compiler/review/examples.h"

const Rule *const RULE_UNKNOWN_NAME = &(const Rule){
    .name = "unknown-name",
    .summary = "A name is used that nothing declares.",
    .explanation = "Names come from this file, the files that it imports and the standard library. Declarations may "
                   "stand in any order. A field of the current row starts with a dot: `.price`, not `price`. The file "
                   "of an `import` or an `extern fn` must exist.",
    .wrong = ORDERS "sink report = order |> print() // error: unknown-name\n",
    .right = ORDERS "sink report = orders |> print()\n",
};
