/* The checker reports it. */
#include "compiler/base/rule.h"

const Rule *const RULE_TYPE_MISMATCH = &(const Rule){
    .name = "type-mismatch",
    .summary = "A value has another type than its place needs.",
    .explanation = "A value converts by itself only by reordering fields, adding `?` or raising a decimal's scale. "
                   "Anything else takes `as`. `int / int` is a `float`; `div(a, b)` gives an `int`. A stream, a window "
                   "or an aggregator call in a place that does not take one is reported here too.",
    .wrong = "fn label(id: int) -> string = \"order \" + id // error: type-mismatch\n",
    .right = "fn label(id: int) -> string = \"order ${id}\"\n",
};
