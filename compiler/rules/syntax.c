/* The parser and the checker report it. */
#include "compiler/base/rule.h"
#include "compiler/review/examples.h"

const Rule *const RULE_SYNTAX = &(const Rule){
    .name = "syntax",
    .summary = "The text is not dflow, or goes past a limit on its size.",
    .explanation = "A declaration with a syntax error is set aside, and the rest of the file is still checked. The "
                   "limits are reported under this rule too: 4 MiB in a file, nesting of 256, 131,072 operations in "
                   "one chain, and 1,000,000 nodes after expansion.",
    .wrong = ORDERS "sink nordic = orders |> filter(.country = \"NO\") |> print() // error: syntax\n",
    .right = ORDERS "sink nordic = orders |> filter(.country == \"NO\") |> print()\n",
};
