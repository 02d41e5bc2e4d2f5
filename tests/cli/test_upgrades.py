"""An edited pipeline and the state of the one before: `dflow check --against` and the job must agree."""

import json
import signal

from resumable import ALL_TOTALS, COUNT, NUMBERS, TOTALS, Resumable

OPERATOR = """operator tally(rows: Keyed<int, { n: int }>) -> Stream<int> {
  state seen = 0
  on rows(row) { seen += 1  if row.n >= 2997 { emit seen } }
}
sink tallies = numbers |> map({ n: it }) |> keyBy(.n % 3) |> tally() |> print()
"""
HELD = """let held = numbers |> map({ n: it }) |> eventTime(fromSeconds(.n)) |> keyBy(.n % 3)
sink last = held |> latest() |> toFile("last.jsonl", json(), orderBy: .n)
sink days = held |> window(tumbling(1d)) |> aggregate({ low: min(.n), high: max(.n) }) |> discard()
"""
OLD = NUMBERS + TOTALS + OPERATOR + HELD
REFUSED = [
    ("sink totals", "sink sums", "`totals`"),
    ("tumbling(1d)", "tumbling(2d)", "it was kept for size 1d, and is now for size 2d"),
    ("low: min(.n), high: max(.n)", "low: max(.n), high: min(.n)", "low_min` is gone"),
    ("rows: count()", "rows: count(), sum: sum(.n)", "sum_sum` is new, and not optional"),
    ("keyBy(.n % 3) |> aggregate", 'keyBy("${.n % 3}") |> aggregate', "`key` was `int`, and is now `string`"),
    ("held |> latest()", "held |> dedupe()", "it was the state of `latest`, and is now that of `dedupe`"),
    ("map({ n: it }) |> eventTime", "map({ n: it, more: 1 }) |> eventTime", "more` is new, and not optional"),
]


class Upgrades(Resumable):
    def setUp(self):
        super().setUp()
        self.put("old.dflow", OLD)
        self.begin(text=OLD)
        self.stop()

    def check(self, text, *more, status=0, says=""):
        self.put("job.dflow", text)
        for against in ("old.dflow", "ck"):
            self.dflow("check", "job.dflow", "--against", against, *more, status=status, says=says)

    def test_harmless_edits_keep_the_state(self):
        text = OLD.replace("sink totals", "sink sums").replace("count() })", 'count() }) |> uid("totals")')
        text = text.replace("orderBy: .key)", 'orderBy: .key) |> uid("totals:sink")')
        text = text.replace("numbers |> toDirectory", "numbers |> filter(it >= 0) |> rebalance() |> toDirectory")
        text = text.replace("state seen = 0", "state bonus = 5\n  state seen = 0").replace(
            "emit seen", "emit seen + bonus"
        )
        text = text.replace("map({ n: it }) |> eventTime", "map({ note: try(div(it, 1)), n: it }) |> eventTime")
        text += "sink fresh = numbers |> aggregate({ n: count() }) |> discard()\n"
        self.check(text)
        self.build(text)
        self.assertEqual(self.run_job(), "1005\n" * 3)
        self.assert_each_row_once()
        self.assertEqual((self.folder / "totals.csv").read_text(), ALL_TOTALS)
        self.assertIn('{"note":2999,"n":2999}', (self.folder / "last.jsonl").read_text())

    def test_what_would_lose_state_is_refused_by_both(self):
        for before, after, problem in REFUSED:
            with self.subTest(after):
                self.assertIn(before, OLD)
                self.check(OLD.replace(before, after), status=1, says=problem)
                self.dflow("run", "job.dflow", status=1, says=problem, DFLOW_CFLAGS="-O0")

    def test_a_renaming_is_one_finding(self):
        text = OLD.replace("sink totals", "sink sums")
        self.check(text, status=1, says='keep its state with `|> uid("totals")`')
        for says in ("Found 1 error", '`|> uid("totals")` and `|> uid("totals:sink")`'):
            self.dflow("check", "job.dflow", "--against", "old.dflow", status=1, says=says)
        self.dflow("run", "job.dflow", status=1, says="`--drop-state 'totals'`")
        self.put("job.dflow", text.replace("sink copy", "sink copied"))
        self.dflow("run", "job.dflow", status=1, says="nor does `")

    def test_only_a_file_that_has_been_begun_must_keep_its_form(self):
        text = OLD + 'sink all = numbers |> map({ n: it }) |> toFile("all.out", csv())\n'
        self.begin(text=text)
        self.stop()
        for before, after, problem in [
            ('"all.out", csv()', '"all.out", json()', "in another format"),
            ("{ n: it }) |> toFile", "{ m: it }) |> toFile", "with other columns"),
        ]:
            self.build(text.replace(before, after))
            self.run_job(status=1, says=f"the file of `all` was begun {problem}")
        self.build(text.replace("csv(header: false)", "csv()"))
        self.run_job()
        self.assertEqual((self.folder / "totals.csv").read_text(), "key,rows\n" + ALL_TOTALS)

    def test_the_same_command_drops_state_only_once(self):
        self.check(OLD.replace("tumbling(1d)", "tumbling(2d)"), "--allow", "incompatible-state")
        self.dflow("build", "job.dflow")
        dropped_rows = len(self.committed())
        flags = ["--drop-state", "days", "--drop-state", "totals", "--drop-state", "totls"]
        self.begin(*flags)
        self.expect_message("has no state `totls` to drop")
        self.stop(signal.SIGKILL)
        self.run_job(*flags, says="the state `totals` has already been dropped")
        counts = [int(line.split(",")[1]) for line in (self.folder / "totals.csv").read_text().split()]
        self.assertEqual(sum(counts), COUNT - dropped_rows)

    def test_state_is_listed_and_printed(self):
        self.assertRegex(
            self.dflow("state", "ck"), r"checkpoint-\d+  \S+Z  aligned\n(.*\n)*  days +\d+ B +aggregate, size 1d"
        )
        self.begin("-p", "16", "--state", "rocksdb")
        self.stop()
        self.assertRegex(self.dflow("state", "ck"), r"tallies .*in RocksDB")
        entries = [json.loads(line) for line in self.dflow("state", "ck", "tallies").splitlines()]
        self.assertCountEqual([entry["key"] for entry in entries], [0, 1, 2])
        self.assertEqual(sum(entry["state"]["variables"]["seen"] for entry in entries), len(self.committed()))
        self.dflow("state", "ck", "talies", status=2, says="did you mean `tallies`?")
        self.dflow("state", "out", status=2, says="there is no checkpoint at out")
        self.dflow("check", ".", "--against", "ck", status=2, says="compares one pipeline")
