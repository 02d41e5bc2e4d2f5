"""What `dflow plan` says of the operators that keep state: what they hold, what they drop, and what can vary."""

import json

from workspace import Workspace

START = """
type Row = { k: int, ts: timestamp }
source files: Row = fromFile("in", csv()) |> eventTime(.ts, lag: 1s)
source patient: Row = fromFile("in", csv()) |> eventTime(.ts)
source followed: Row = fromFile("in", csv(), follow: true) |> eventTime(.ts, lag: 1s)
source one: Row = fromSocket("localhost", 9000, csv()) |> eventTime(.ts, lag: 1s)
source sleepy: Row = fromSocket("localhost", 9001, csv()) |> eventTime(.ts, lag: 1s, idle: 1s)
source untimed: Row = fromList([])
fn keyed(rows: Stream<Row>) = rows |> keyBy(.k)
fn minutes(rows: Stream<Row>) = rows |> keyBy(.k) |> window(tumbling(1m))
operator alone(rows: Stream<Row>) -> Stream<Row> { on rows(row) { emit row } }
operator forgetful(rows: Keyed<int, Row>) -> Stream<int> {
  state n: int ttl 1h = 0
  on rows(row) { n += 1  emit n }
}
"""

VARIATIONS = [
    ("keyed(one) |> latest(ttl: 1h) |> keyBy(.k) |> aggregate({})", ["intermediate updates"]),
    ("keyed(files) |> latest(ttl: 1h)", ["with more than one split, when its `ttl` runs out"]),
    ("keyed(patient) |> latest(ttl: 1h)", []),
    ("keyed(untimed) |> latest(ttl: 1h)", ["its `ttl` runs out by the clock"]),
    ("keyed(one) |> dedupe(ttl: 1h)", []),
    ("keyed(files) |> ordered() |> dedupe(ttl: 1h)", []),
    ("join(keyed(files), keyed(one), ttl: 1h)", [": when its `ttl` runs out depends on thread timing"]),
    ("asOfJoin(keyed(files), keyed(one), ttl: 1h)", []),
    ("forgetful(keyed(files))", ["rows arrive in no fixed order", "when its `ttl` runs out"]),
    ("minutes(followed) |> aggregate({})", ["which rows of a new file are late"]),
    ("alone(one)", []),
    ("alone(keyed(one) |> dedupe(ttl: 1h))", [": rows arrive in no fixed order"]),
    ("alone(keyed(files) |> ordered())", []),
    ("keyed(one) |> dedupe(ttl: 1h) |> map(it) |> window(counting(2)) |> aggregate({})", ["no fixed order"]),
    ("keyed(one) |> ordered() |> map(it) |> running({ n: count() })", ["no fixed order"]),
    ("one |> ordered() |> map(it) |> running({ n: count() })", []),
    ("keyed(one |> map(it) |> parallelism(3)) |> dedupe(ttl: 1h)", ["no fixed order", "when its `ttl` runs out"]),
    ("keyed(one) |> newChain() |> parallelism(3) |> dedupe(ttl: 1h)", []),
    ("alone(one |> ordered() |> map(it) |> parallelism(3))", []),
]

STATES = [
    ("keyed(one) |> running({ n: count() }, over: 1m)", "the rows for each key, until `over` has passed"),
    ("keyed(one) |> running({ n: count() }, last: 2)", "the last rows for each key, until the input ends"),
    ("keyed(one) |> dedupe(within: 1m)", "each key seen, until `within` has passed"),
    ("keyed(one) |> latest() |> aggregate({ k: max(.k) })", "the rows, until the input ends"),
    ("keyed(one) |> latest() |> aggregate({ n: count() })", "count, until the input ends"),
    (
        "one |> window(tumbling(1m), allowedLateness: 1m) |> aggregate({ n: count() })",
        "count for each window, until its `allowedLateness` is over",
    ),
    ("alone(keyed(one) |> ordered())", "its own variables and timers, and rows until the watermark passes them"),
]


class Plan(Workspace):
    def plan(self, stream, more=""):
        self.put("job.dflow", f"{START}let result = {stream}\nsink out = result |> print()\n{more}")
        return json.loads(self.dflow("plan", "job.dflow", "--format", "json"))

    def late_drops(self, stream, more=""):
        return [drop for drop in self.plan(stream, more)["drops"] if "late rows" in drop["rows"]]

    def test_what_can_vary_between_runs(self):
        for stream, causes in VARIATIONS:
            with self.subTest(stream):
                said = self.plan(stream)["sinks"][0]["variations"]
                self.assertEqual(len(said), len(causes), said)
                for cause, sentence in zip(causes, said):
                    self.assertIn(cause, sentence)

    def test_what_is_kept_and_for_how_long(self):
        for stream, state in STATES:
            with self.subTest(stream):
                self.assertIn(state, [node.get("state") for node in self.plan(stream)["nodes"]])

    def test_the_late_rows_of_a_window_join_may_be_taken_at_the_join(self):
        joined = "join(minutes(one), minutes(files))"
        self.assertEqual(len(self.late_drops(joined)), 2)
        self.assertEqual(self.late_drops(joined, "sink rest = late(result) |> print()"), [])

    def test_results_of_windows_can_be_late_only_after_idleness(self):
        twice = "union({}) |> window(tumbling(1h)) |> aggregate({{}})"
        for first, count in (("one", 2), ("sleepy", 3)):
            parts = ", ".join(f"minutes({source}) |> aggregate({{}})" for source in (first, "files"))
            self.assertEqual(len(self.late_drops(twice.format(parts))), count)
