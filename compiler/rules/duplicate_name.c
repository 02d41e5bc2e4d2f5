/* The checker reports it. */
#include "compiler/base/rule.h"

const Rule *const RULE_DUPLICATE_NAME = &(const Rule){
    .name = "duplicate-name",
    .summary = "A name is declared twice.",
    .explanation = "Each declaration, parameter and field needs a name of its own. Types have a separate namespace, "
                   "and a name from the standard library may be reused.",
    .wrong = "let rate = 0.25\n"
             "let rate = 0.15 // error: duplicate-name\n",
    .right = "let rate = 0.25\n"
             "let reducedRate = 0.15\n",
};
