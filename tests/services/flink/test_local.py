"""`dflow run --engine flink` without a cluster."""

import os
import signal

from on_flink import ON_CLUSTER, OnFlink
from workspace import DOUBLES


class Starting(OnFlink):
    def test_a_missing_flink_says_how_to_get_one(self):
        self.run_job(
            DOUBLES, status=3, says="there is no Flink in nowhere\n  hint: unpack Flink 2.2", FLINK_LIB="nowhere"
        )

    def test_a_missing_jdk_says_how_to_get_one(self):
        self.run_job(DOUBLES, status=3, says="Flink needs a JDK", JAVA_HOME=str(self.folder))

    def test_the_cache_may_have_a_relative_path(self):
        cache = os.path.relpath(self.environment["DFLOW_CACHE"], self.folder)
        self.assertIn("Usage:", self.run_job(DOUBLES, "--help", DFLOW_CACHE=cache))

    def test_wrong_usage_is_refused_before_flink_starts(self):
        self.run_job(DOUBLES, "limit=3", status=2, says="error: unknown param `limit`")
        self.run_job(DOUBLES, "--cluster", "no such place", status=2, says="takes the HOST:PORT")
        typed = 'source typed: string = fromFile("-", lines())\nsink out = typed |> print()'
        self.run_job(typed, *ON_CLUSTER, status=2, says="job.dflow:1: a cluster cannot read standard input")
        self.put("native/checkpoint-1/manifest", "")
        self.run_job(DOUBLES, "--checkpoints", "native", status=2, says="holds the checkpoints of a native job")
        self.assertIn("Usage: dflow run job.dflow", self.run_job(DOUBLES, "--help"))


class Running(OnFlink):
    def test_a_fault_in_one_branch_keeps_another_from_publishing(self):
        self.run_job(
            """source few: int = fromSequence(count: 3)
            source many: int = fromSequence(count: 1000)
            sink good = few |> map({ n: it }) |> toFile("good.csv", csv())
            sink bad = many |> map({ n: div(1, 999 - it) }) |> toFile("bad.csv", csv())""",
            status=1,
            says="error: job.dflow:4: division by zero\n  row: 999",
        )
        self.assertEqual(sorted(path.name for path in self.folder.rglob("*")), ["job.dflow", "tmp"])

    def test_an_endless_job_reads_a_changing_lookup_first_and_commits_when_stopped(self):
        self.put("names.csv", "id,name\n" + "".join(f"{n},name {n}\n" for n in range(50_000)))
        self.put("ids.txt", "49999\n0\n")
        self.launch(
            """source names: { id: int, name: string } = fromFile("names.csv", csv(), follow: true)
            source ids: string = fromFile("ids.txt", lines(), follow: true)
            let found = ids |> lookup(names |> keyBy(.id) |> latest() |> keyBy(.id), on: it as int) |> map(.right.name)
            sink shown = found |> print(lines())
            sink kept = found |> toDirectory("out", lines())""",
            "-p3",
            "--checkpoint-every=1h",
        )
        self.expect_in_any_order("name 49999", "name 0")
        self.append("ids.txt", "7\n")
        self.expect("name 7")
        self.assertEqual(self.committed("out"), [])
        self.job.send_signal(signal.SIGINT)
        self.expect_end(status=130, says="stopped by Ctrl-C")
        self.assertEqual(self.committed("out"), ["name 0", "name 49999", "name 7"])
