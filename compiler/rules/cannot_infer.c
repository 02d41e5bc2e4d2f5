/* The checker reports it. */
#include "compiler/base/rule.h"

const Rule *const RULE_CANNOT_INFER = &(const Rule){
    .name = "cannot-infer",
    .summary = "Nothing says what type a value has.",
    .explanation = "`null`, `[]` and `[:]` take their type from what is expected or from a value beside them. Where "
                   "there is neither, state the type.",
    .wrong = "let blocked = [] // error: cannot-infer\n",
    .right = "let blocked: list<string> = []\n",
};
