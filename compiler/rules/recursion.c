/* The checker reports it. */
#include "compiler/base/rule.h"

const Rule *const RULE_RECURSION = &(const Rule){
    .name = "recursion",
    .summary = "A function or type is defined in terms of itself.",
    .explanation = "Functions are inlined and types have a fixed shape, so neither may refer to itself, directly or "
                   "through others. Use a `for` loop in a function, and `json` for data of any depth.",
    .wrong = "fn factorial(n: int) -> int = if n < 2 then 1 else n * factorial(n - 1) // error: recursion\n",
    .right = "fn factorial(n: int) -> int {\n"
             "  var product = 1\n"
             "  for i in range(2, n + 1) { product = product * i }\n"
             "  return product\n"
             "}\n",
};
