/* The engines report it. */
#include "compiler/base/rule.h"

const Rule *const RULE_UNSUPPORTED = &(const Rule){
    .name = "unsupported",
    .summary = "The pipeline is valid, but the chosen engine cannot run it.",
    .explanation = "`dflow check` judges the whole language. `dflow build` and `run` report this rule for an operator, "
                   "connector or format that the chosen engine cannot run, as Flink cannot run `fromMysql`.",
    .wrong = "source orders: { id: int } = fromMysql(\"mysql://localhost/shop\", \"orders\")\n"
             "sink report = orders |> print()\n",
    .right = "source orders: { id: int } = fromFile(\"orders.csv\", csv())\n"
             "sink report = orders |> print()\n",
    .is_beyond_check = true,
};
