/* The checker reports it. */
#include "compiler/base/rule.h"

const Rule *const RULE_BAD_CALL = &(const Rule){
    .name = "bad-call",
    .summary = "The arguments of a call do not match the parameters.",
    .explanation = "A call gives each parameter that has no default exactly one argument, by position or by name. `x "
                   "|> f(a)` is `f(x, a)`, so what is piped in is already the first argument.",
    .wrong = "fn net(gross: float, rate: float = 0.2) = gross * (1 - rate)\n"
             "let paid = net(100.0, tax: 0.1) // error: bad-call\n",
    .right = "fn net(gross: float, rate: float = 0.2) = gross * (1 - rate)\n"
             "let paid = net(100.0, rate: 0.1)\n",
};
