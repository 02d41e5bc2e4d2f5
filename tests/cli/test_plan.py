"""`dflow plan`."""

import json
import subprocess
from xml.etree import ElementTree

from workspace import Workspace

FILES = """job { parallelism: 4 }
source clicks: { ad: int, ts: timestamp } = fromFile("clicks.csv", csv()) |> eventTime(.ts, lag: 5s)
source ads: { id: int, campaign: string } = fromFile("ads.csv", csv()) |> parallelism(1)
sink report = clicks
  |> filter(.ad != 0)
  |> lookup(ads |> keyBy(.id), on: .ad)
  |> keyBy(.right.campaign)
  |> window(tumbling(1m))
  |> aggregate({ views: count() })
  |> uid("views")
  |> toFile("report.csv", csv())
"""

FILES_PLAN = """\
Stage 1: ads, parallelism 1, pass 1
  fromFile("ads.csv", csv())
    state: the position and watermark of each split
  table of lookup(ads |> keyBy(.id), on: .ad)
    state: all rows of the right side, in one table that all threads share, until the input ends

Stage 2: clicks, parallelism 4, pass 2
  fromFile("clicks.csv", csv())
    state: the position and watermark of each split
  eventTime(.ts, lag: 5s)
  filter(.ad != 0)
  lookup(ads |> keyBy(.id), on: .ad)
  window(tumbling(1m))
  partial aggregate({ views: count() })
    -> stage 3 (hash, by key `.right.campaign`)

Stage 3: report, parallelism 4, pass 2
  aggregate({ views: count() })
    state: count for each key and window, until the window closes (uid `views`)
  format for toFile("report.csv", csv())
    -> stage 4 (global)

Stage 4: report, parallelism 1, pass 2
  toFile("report.csv", csv())

Sink report
  guarantee: none (the job has no checkpoints, so after a crash it starts over)
  same rows on every run, at any parallelism: yes

Engines
  native: yes
  duckdb: yes; it sees all the input, so no row is late, whatever the `lag` at job.dflow:2
  spark: yes; it sees all the input, so no row is late, whatever the `lag` at job.dflow:2
  flink: yes

Rows can be dropped at
  job.dflow:5: filter(.ad != 0): rows that fail the test
  job.dflow:6: lookup(ads |> keyBy(.id), on: .ad): left rows with no match, or a null key
  job.dflow:8: window(tumbling(1m)): late rows, with a warning; `late` would keep them
"""

ENDLESS = """job { checkpoints: "ckpt/" }
type Click = { id: int, ts: timestamp }
source clicks: Click = fromKafka("localhost:9092", "clicks", json(), config: ["sasl.username": "hunter2"])
  |> eventTime(.ts, lag: 1s)
source socket: Click = fromSocket("localhost", 9000, json())
sink archive = clicks |> keyBy(.id) |> ordered() |> dedupe(ttl: 1h) |> toDirectory("a", json())
sink screen = clicks |> keyBy(.id) |> dedupe(ttl: 1h) |> print()
sink lossy = socket |> toDirectory("b", json())
"""

UPSERTS = """source users: { id: int, name: string } = fromKafka("localhost:9092", "users", json())
sink out = users |> keyBy(.id) |> latest(ttl: 1d) |> filter(.name != "") |> map({ user: .id, .name })
  |> toKafka("localhost:9092", "names", json(), key: KEY)
"""

WIDTHS = """source numbers: int = fromSequence(count: 3) |> parallelism(2)
sink out = numbers |> newChain() |> map(it + 1) |> map(it + 2) |> parallelism(3)
  |> rescale() |> map(it + 3) |> parallelism(6) |> broadcast() |> map(it + 4) |> parallelism(6) |> discard()
"""

MARKUP = r"""filter(it != "<b>\"] \\N & #35;")"""


class Plan(Workspace):
    def plan(self, text, form):
        self.put("job.dflow", text)
        return self.dflow("plan", "job.dflow", "--format", form)

    def test_text_shows_stages_state_guarantees_and_drops(self):
        self.assertEqual(self.plan(FILES, "text"), FILES_PLAN)

    def test_forward_edges_join_only_equal_parallelism(self):
        nodes = json.loads(self.plan(WIDTHS, "json"))["nodes"]
        widths = {node["id"]: node["parallelism"] for node in nodes}
        edges = [
            (widths[before["id"]], before["ship_strategy"], node["parallelism"])
            for node in nodes
            for before in node.get("predecessors", [])
        ]
        others = [edge for edge in edges if edge[1] != "FORWARD"]
        self.assertEqual(others, [(2, "REBALANCE", 3), (3, "RESCALE", 6), (6, "BROADCAST", 6)])
        self.assertTrue(all(before == after for before, strategy, after in edges if strategy == "FORWARD"))
        self.assertEqual([nodes[0]["pact"], nodes[-1]["pact"]], ["Data Source", "Data Sink"])

    def test_each_sink_has_its_own_guarantees(self):
        sinks = json.loads(self.plan(ENDLESS, "json"))["sinks"]
        self.assertEqual(
            [(sink["name"], sink["guarantee"], sink["deterministic"]) for sink in sinks],
            [("archive", "exactly-once", False), ("screen", "at-least-once", False), ("lossy", "at-most-once", True)],
        )

    def test_a_table_is_kept_again_only_for_a_sink_whose_key_may_pass_between_rows(self):
        for key, is_kept in ((".user", False), ("{ .name, .user }", False), (".name", True), (".user % 10", True)):
            self.assertEqual("keys for toKafka" in self.plan(UPSERTS.replace("KEY", key), "text"), is_kept, key)

    def test_no_format_shows_a_connectors_secrets(self):
        for form in ("text", "json", "dot", "mermaid"):
            self.assertNotIn("hunter2", self.plan(ENDLESS, form))

    def test_users_text_stays_text_in_pictures(self):
        text = f'source words: string = fromList(["a"])\nsink out = words |> {MARKUP} |> print()\n'
        drawn = subprocess.run(["dot", "-Tsvg"], input=self.plan(text, "dot").encode(), capture_output=True, check=True)
        self.assertIn(MARKUP, [label.text for label in ElementTree.fromstring(drawn.stdout).iter()])
        self.assertIn("filter(it != #34;#60;b#62;#92;#34;] #92;#92;N #38; #35;35;#34;)", self.plan(text, "mermaid"))

    def test_what_cannot_run_is_refused_by_name(self):
        self.put("job.dflow", 'source rows: { id: int } = fromMysql("db", "rows")\nsink out = rows |> print()\n')
        for engine in ("duckdb", "spark", "flink"):
            self.dflow("run", "job.dflow", "--engine", engine, status=1, says="cannot run `fromMysql`")
