"""A sample of the language's cases and of the random pipelines, on the cluster. FLINK_SEEDS=N tries N more seeds."""

import os
import sys
import tempfile
from pathlib import Path

from on_flink import ON_CLUSTER, ROOT, OnFlink
from workspace import DFLOW

sys.path.extend([str(ROOT / "tests/harness"), str(ROOT / "tests/model")])
from case import Case
from generate import differences, generate, tally

CASES = ("streams/order-by-ties-across-files", "streams/lookup-of-shuffled-rows", "streams/partitioners")
SEEDS = (49, *range(1000, 1000 + int(os.environ.get("FLINK_SEEDS", "0"))))


class SameRows(OnFlink):
    def test_cases(self):
        for name in CASES:
            with self.subTest(name), tempfile.TemporaryDirectory() as scratch:
                case = Case(ROOT / f"tests/language/{name}.dflow", DFLOW, Path(scratch))
                command = [DFLOW, "run", case.path.name, "--engine", "flink", *ON_CLUSTER, "-p3", "--quiet"]
                command += next(iter(case.header("args")), "").split()
                output, errors = case.call(command, case.exit_status, self.environment)
                case.require_messages(errors)
                case.require_output(output)

    def test_parquet_is_read_and_written(self):
        copy = """source rows: { n: int, tags: list<string> } = fromFile("in", parquet())
            sink parts = rows |> toDirectory("parts", parquet())
            sink file = rows |> toFile("out.parquet", parquet())"""
        self.put(
            "make.dflow",
            """source numbers: int = fromSequence(count: 50_000)
            sink out = numbers |> map({ n: it, tags: ["${it}"] })
              |> toDirectory("in", parquet(), partitionBy: { part: .n % 3 })""",
        )
        self.put(
            "count.dflow",
            """param input: string
            source rows: { n: int, tags: list<int> } = fromFile(input, parquet())
            sink out = rows |> filter(.tags == [.n]) |> aggregate({ n: sum(.n) }) |> print()""",
        )
        self.dflow("run", "make.dflow")
        self.run_job(copy, *ON_CLUSTER, "-p2")
        for written in "parts", "out.parquet":
            self.assert_column(self.dflow("run", "count.dflow", f"input={written}"), [sum(range(50_000))])

    def test_random_pipelines(self):
        for seed in SEEDS:
            with self.subTest(seed):
                case, self.folder = generate(seed), self.folder / str(seed)
                given = case.inputs[seed % len(case.inputs)]
                given.write(self.folder)
                output = self.run_job(case.text, *ON_CLUSTER, f"-p{2 + seed % 5}", "--quiet")
                self.assertEqual(differences(given.expected, tally(output.splitlines())), [])
