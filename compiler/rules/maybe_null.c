/* The checker reports it. */
#include "compiler/base/rule.h"

const Rule *const RULE_MAYBE_NULL = &(const Rule){
    .name = "maybe-null",
    .summary = "A value that may be null is used where null has no meaning.",
    .explanation = "Arithmetic, ordering and field access need a value. Give a default with `x ?? d`, test `x != null` "
                   "first, write `x?.f`, or insist with `x!`, which stops the job on null. A test in one operator does "
                   "not carry over to the next.",
    .wrong = "fn paid(price: float, discount: float?) = price - discount // error: maybe-null\n",
    .right = "fn paid(price: float, discount: float?) = price - (discount ?? 0.0)\n",
};
