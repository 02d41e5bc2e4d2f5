#include "compiler/report/explanation.h"

#define ORDER_TYPE "type Order = { id: int, country: string, price: float, ts: timestamp }\n"
#define ORDERS ORDER_TYPE "source orders: Order = fromFile(\"orders.csv\", csv())\n"
#define TIMED_ORDERS ORDER_TYPE "source orders: Order = fromFile(\"orders.csv\", csv()) |> eventTime(.ts)\n"
#define CLICKS "source clicks: { user: int, ts: timestamp } = fromKafka(\"localhost:9092\", \"clicks\", json())\n"

// clang-format off
static const Explanation explanations[RULE_COUNT] = {
    [RULE_SYNTAX] = {
        .text = "A declaration with a syntax error is set aside, and the rest of the file is still checked. The "
                "limits are reported under this rule too: 4 MiB in a file, nesting of 256, 131,072 operations in one "
                "chain, and 1,000,000 nodes after expansion.",
        .wrong = ORDERS
                 "sink nordic = orders |> filter(.country = \"NO\") |> print() // error: syntax\n",
        .right = ORDERS
                 "sink nordic = orders |> filter(.country == \"NO\") |> print()\n",
    },
    [RULE_UNKNOWN_NAME] = {
        .text = "Names come from this file, the files that it imports and the standard library. Declarations may "
                "stand in any order. A field of the current row starts with a dot: `.price`, not `price`.",
        .wrong = ORDERS
                 "sink report = order |> print() // error: unknown-name\n",
        .right = ORDERS
                 "sink report = orders |> print()\n",
    },
    [RULE_UNKNOWN_FIELD] = {
        .text = "`map` and `aggregate` make new rows, which have only the fields written there and, after "
                "`aggregate`, those of the key and the window. `...it` in a record keeps all the fields of the row.",
        .wrong = ORDERS
                 "sink dear = orders |> map({ .id }) |> filter(.price > 100) |> print() // error: unknown-field\n",
        .right = ORDERS
                 "sink dear = orders |> filter(.price > 100) |> map({ .id }) |> print()\n",
    },
    [RULE_DUPLICATE_NAME] = {
        .text = "Each declaration, parameter and field needs a name of its own. Types have a separate namespace, and "
                "a name from the standard library may be reused.",
        .wrong = "let rate = 0.25\n"
                 "let rate = 0.15 // error: duplicate-name\n",
        .right = "let rate = 0.25\n"
                 "let reducedRate = 0.15\n",
    },
    [RULE_BAD_CALL] = {
        .text = "A call gives each parameter that has no default exactly one argument, by position or by name. `x |> "
                "f(a)` is `f(x, a)`, so what is piped in is already the first argument.",
        .wrong = "fn net(gross: float, rate: float = 0.2) = gross * (1 - rate)\n"
                 "let paid = net(100.0, tax: 0.1) // error: bad-call\n",
        .right = "fn net(gross: float, rate: float = 0.2) = gross * (1 - rate)\n"
                 "let paid = net(100.0, rate: 0.1)\n",
    },
    [RULE_RECURSION] = {
        .text = "Functions are inlined and types have a fixed shape, so neither may refer to itself, directly or "
                "through others. Use a `for` loop in a function, and `json` for data of any depth.",
        .wrong = "fn factorial(n: int) -> int = if n < 2 then 1 else n * factorial(n - 1) // error: recursion\n",
        .right = "fn factorial(n: int) -> int {\n"
                 "  var product = 1\n"
                 "  for i in range(2, n + 1) { product = product * i }\n"
                 "  return product\n"
                 "}\n",
    },
    [RULE_TYPE_MISMATCH] = {
        .text = "A value converts by itself only by reordering fields, adding `?` or raising a decimal's scale. "
                "Anything else takes `as`. `int / int` is a `float`; `div(a, b)` gives an `int`. A stream, a window "
                "or an aggregator call in a place that does not take one is reported here too.",
        .wrong = "fn label(id: int) -> string = \"order \" + id // error: type-mismatch\n",
        .right = "fn label(id: int) -> string = \"order ${id}\"\n",
    },
    [RULE_MAYBE_NULL] = {
        .text = "Arithmetic, ordering and field access need a value. Give a default with `x ?? d`, test `x != null` "
                "first, write `x?.f`, or insist with `x!`, which stops the job on null. A test in one operator does "
                "not carry over to the next.",
        .wrong = "fn paid(price: float, discount: float?) = price - discount // error: maybe-null\n",
        .right = "fn paid(price: float, discount: float?) = price - (discount ?? 0.0)\n",
    },
    [RULE_CANNOT_INFER] = {
        .text = "`null`, `[]` and `[:]` take their type from what is expected or from a value beside them. Where "
                "there is neither, state the type.",
        .wrong = "let blocked = [] // error: cannot-infer\n",
        .right = "let blocked: list<string> = []\n",
    },
    [RULE_UNMET_CONSTRAINT] = {
        .text = "`Num` is `int`, `float` or a decimal. `Ord` is a scalar or a record of them. `Key` has no `float`, "
                "`map` or `json` inside. `{ field: T }` is a record with at least those fields.",
        .wrong = "fn twice<N: Num>(x: N) = x + x\n"
                 "let echo = twice(\"ha\") // error: unmet-constraint\n",
        .right = "fn twice<N: Num>(x: N) = x + x\n"
                 "let four = twice(2)\n",
    },
    [RULE_BAD_KEY] = {
        .text = "Rows with equal keys must always meet, and floats that look equal often differ in their last digits."
                " Convert a float to an `int` or a decimal, and take from a map or from JSON the part that identifies"
                " the row. The `key` of a sink into a database must be fields of the row, since it names columns.",
        .wrong = ORDERS
                 "sink prices = orders |> keyBy(.price) |> aggregate({ n: count() }) |> print() // error: bad-key\n",
        .right = ORDERS
                 "sink prices = orders |> keyBy(.price as decimal(2)) |> aggregate({ n: count() }) |> print()\n",
    },
    [RULE_KEY_MISMATCH] = {
        .text = "The two sides of a join or lookup need keys that convert to a common type, or no rows could ever "
                "match. Convert one of them with `as`.",
        .wrong = ORDERS
                 "source payments: { order: string } = fromFile(\"payments.csv\", csv())\n"
                 "sink paid = join(orders |> keyBy(.id), payments |> keyBy(.order)) |> print() // error: "
                 "key-mismatch\n",
        .right = ORDERS
                 "source payments: { order: string } = fromFile(\"payments.csv\", csv())\n"
                 "sink paid = join(orders |> keyBy(.id), payments |> keyBy(.order as int)) |> print()\n",
    },
    [RULE_CYCLE] = {
        .text = "Rows flow one way, from sources to sinks, and a constant cannot be computed from itself. The finding"
                " shows the loop. To feed rows back, write them to a topic that a source reads.",
        .wrong = ORDERS
                 "let all = union(orders, all |> filter(.price > 100)) // error: cycle\n"
                 "sink report = all |> print()\n",
        .right = ORDERS
                 "let all = union(orders, orders |> filter(.price > 100))\n"
                 "sink report = all |> print()\n",
    },
    [RULE_NO_SINK] = {
        .text = "A file that has a source, or that is being built, needs a sink. A file of types and functions alone "
                "passes `dflow check`.",
        .wrong = "source numbers: int = fromSequence(count: 10) // error: no-sink\n",
        .right = "source numbers: int = fromSequence(count: 10)\n"
                 "sink report = numbers |> print()\n",
    },
    [RULE_UNUSED] = {
        .text = "Only what leads to a sink is run. Often a later step reads the stream from before this one by "
                "mistake.",
        .wrong = ORDERS
                 "let dear = orders |> filter(.price > 100) // warning: unused\n"
                 "sink report = orders |> print()\n",
        .right = ORDERS
                 "let dear = orders |> filter(.price > 100)\n"
                 "sink report = dear |> print()\n",
    },
    [RULE_BAD_PARAMETER] = {
        .text = "Sizes, gaps and parallelism must be above 0, a lag cannot be negative, an address cannot be empty, "
                "and patterns and zones must be valid. A value that depends on a param is checked when the job is "
                "launched. A password in `config` or `registry` must come from a param without a written default, or it would be "
                "compiled into the job.",
        .wrong = TIMED_ORDERS
                 "sink hourly = orders |> window(tumbling(0h)) |> aggregate({ n: count() }) |> print() // "
                 "error: bad-parameter\n",
        .right = TIMED_ORDERS
                 "sink hourly = orders |> window(tumbling(1h)) |> aggregate({ n: count() }) |> print()\n",
    },
    [RULE_NO_EVENT_TIME] = {
        .text = "Time windows, joins by time, `ordered`, `running` with `over:`, `dedupe` with `within:` and "
                "operators that set timers need a time for every row. Give it after the source with "
                "`eventTime(.field)`, or use the clock with `processingTime()`. Every input of a `union` needs its "
                "own.",
        .wrong = ORDERS
                 "sink hourly = orders |> window(tumbling(1h)) |> aggregate({ n: count() }) |> print() // "
                 "error: no-event-time\n",
        .right = TIMED_ORDERS
                 "sink hourly = orders |> window(tumbling(1h)) |> aggregate({ n: count() }) |> print()\n",
    },
    [RULE_NEVER_CLOSES] = {
        .text = "Without `lag`, the watermark waits for the end of input, so on an unbounded source no window closes "
                "and no timer fires. `toFile` and `orderBy` also wait for the end. Give `eventTime` a `lag`, write "
                "with `toDirectory`, or make the source bounded.",
        .wrong = CLICKS
                 "let timed = clicks |> eventTime(.ts)\n"
                 "sink hourly = timed |> window(tumbling(1h)) |> aggregate({ n: count() }) |> print() // "
                 "error: never-closes\n",
        .right = CLICKS
                 "let timed = clicks |> eventTime(.ts, lag: 5s)\n"
                 "sink hourly = timed |> window(tumbling(1h)) |> aggregate({ n: count() }) |> print()\n",
    },
    [RULE_NOT_PARALLEL] = {
        .text = "A socket has one reader. An aggregate without a key, and an operator whose input is a plain "
                "`Stream`, have one instance. The job's own `parallelism` is no mistake: these simply stay at 1.",
        .wrong = ORDERS
                 "sink total = orders |> aggregate({ n: count() }) |> parallelism(4) |> print() // error: "
                 "not-parallel\n",
        .right = ORDERS
                 "sink totals = orders |> keyBy(.country) |> aggregate({ n: count() }) |> parallelism(4) |> print()\n",
    },
    [RULE_NEEDS_KEY] = {
        .text = "`dedupe`, `latest`, joins, the right side of a lookup and operators with `Keyed` inputs need a "
                "`keyBy` before them. `filter`, `ordered`, `dedupe` and `running` keep the key; `map`, `union`, "
                "`rebalance` and the rest lose it.",
        .wrong = ORDERS
                 "sink unique = orders |> dedupe() |> print() // error: needs-key\n",
        .right = ORDERS
                 "sink unique = orders |> keyBy(.id) |> dedupe() |> print()\n",
    },
    [RULE_TOO_PARALLEL] = {
        .text = "Keys are hashed into 128 groups, and an instance owns whole groups, so no more than 128 instances "
                "can have work.",
        .wrong = ORDERS
                 "sink totals = orders |> keyBy(.country) |> aggregate({ n: count() }) |> parallelism(200) |> "
                 "print() // error: too-parallel\n",
        .right = ORDERS
                 "sink totals = orders |> keyBy(.country) |> aggregate({ n: count() }) |> parallelism(128) |> "
                 "print()\n",
    },
    [RULE_NEEDS_STREAM] = {
        .text = "An aggregate without a window, `latest()` and outer joins give tables, whose rows change and leave. "
                "Windows, interval and as-of joins, `running`, `ordered`, `dedupe`, `processingTime`, users' operators "
                "and `toDirectory` cannot take a row back. "
                "`changes()` turns a table into a stream of inserts and deletes. `toKafka`, `toPostgres` and "
                "`toClickHouse` take a table if they have a `key:`.",
        .wrong = ORDERS
                 "let totals = orders |> keyBy(.country) |> aggregate({ n: count() })\n"
                 "sink report = totals |> toDirectory(\"out\", csv()) // error: needs-stream\n",
        .right = ORDERS
                 "let totals = orders |> keyBy(.country) |> aggregate({ n: count() })\n"
                 "sink report = totals |> toFile(\"totals.csv\", csv())\n",
    },
    [RULE_WEAK_GUARANTEE] = {
        .text = "Exactly-once needs sources that can be read again from a checkpoint and sinks that publish rows only"
                " at a commit. A socket cannot be read again, and what has been printed cannot be taken back. Without"
                " `guarantee`, each sink gets the best that it can give.",
        .wrong = "job { guarantee: \"exactly-once\", checkpoints: \"checkpoints/\" }\n"
                 CLICKS
                 "sink archive = clicks |> print() // error: weak-guarantee\n",
        .right = "job { guarantee: \"exactly-once\", checkpoints: \"checkpoints/\" }\n"
                 CLICKS
                 "sink archive = clicks |> toDirectory(\"out\", json())\n",
    },
    [RULE_NO_CHECKPOINTS] = {
        .text = "A job keeps a guarantee by resuming from a checkpoint. Name a place for them, or allow this rule if "
                "the job is always launched with `--checkpoints`.",
        .wrong = "job { guarantee: \"exactly-once\" } // error: no-checkpoints\n"
                 CLICKS
                 "sink archive = clicks |> toDirectory(\"out\", json())\n",
        .right = "job { guarantee: \"exactly-once\", checkpoints: \"checkpoints/\" }\n"
                 CLICKS
                 "sink archive = clicks |> toDirectory(\"out\", json())\n",
    },
    [RULE_INCOMPATIBLE_STATE] = {
        .text = "State is filed under the name of the declaration that it stands in, or under its `uid`, so renaming "
                "one leaves its state behind. `dflow check --against` also finds state whose key, window or types have "
                "changed, given the earlier file or its checkpoints. The job would refuse to start from those.",
        .wrong = ORDERS
                 "// This sink was called `totals` when the checkpoint was taken.\n"
                 "sink counts = orders |> keyBy(.country) |> aggregate({ n: count() }) |> print()\n",
        .right = ORDERS
                 "// Its state was filed under this uid then, too.\n"
                 "sink counts = orders |> keyBy(.country) |> aggregate({ n: count() }) |> uid(\"totals\") |> print()\n",
        .is_beyond_check = true,
    },
    [RULE_UNBOUNDED_STATE] = {
        .text = "An aggregate without a window, `dedupe`, `latest`, `running`, a join over all rows and a keyed "
                "operator keep something for every key that they have seen. On an unbounded source that grows without"
                " limit. Use a window or `ttl:`, or allow the rule where the keys are few.",
        .wrong = CLICKS
                 "sink visits = clicks |> keyBy(.user) |> aggregate({ n: count() }) |> print() // warning: "
                 "unbounded-state\n",
        .right = CLICKS
                 "sink visits = clicks |> keyBy(.user) |> aggregate({ n: count() }, ttl: 7d) |> print()\n",
    },
    [RULE_UNSUPPORTED] = {
        .text = "`dflow check` judges the whole language. `dflow build` and `run` report this rule for an "
                "operator, connector or format that the chosen engine cannot run, as Flink cannot run `fromMysql`.",
        .wrong = "source orders: { id: int } = fromMysql(\"mysql://localhost/shop\", \"orders\")\n"
                 "sink report = orders |> print()\n",
        .right = "source orders: { id: int } = fromFile(\"orders.csv\", csv())\n"
                 "sink report = orders |> print()\n",
        .is_beyond_check = true,
    },
};
// clang-format on

const Explanation *explanation_of(Rule rule) { return &explanations[rule]; }
