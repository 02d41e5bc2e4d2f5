"""scripts/bench at a tiny scale: that it runs, and that it notices wrong rows. Nothing here looks at a time."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from session import ROOT, install


class Benchmarks(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        install("duckdb")
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)

    def bench(self, *arguments, harness=ROOT / "tests/bench"):
        command = [sys.executable, "-B", harness / "compare.py", "--scale=0.002", "--runs=1", "--data", self.folder]
        environment = {**os.environ, "DFLOW_CFLAGS": "-O0"}
        return subprocess.run([*command, *arguments], env=environment, capture_output=True, text=True, check=False)

    def test_tables_have_a_full_row_for_each_workload(self):
        has_c = platform.machine() == "x86_64"
        done = self.bench("duckdb/etl", "tojson", "keys", "skew/balances", *["c/ysb"] * has_c)
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("| ")]
        names = [row[0] for row in rows if row[0] != "Workload" and len(row) == 10]
        self.assertEqual(names, ["etl", "keys", "tojson", "Geometric mean", "balances", *["ysb"] * has_c])

    def test_rows_that_differ_are_caught(self):
        mistakes = [
            ("keys", "bulk", "sum(amount)", "(sum(amount) + (row_number() OVER () = 7)::INT)"),
            ("keys", "bulk", "sum(amount)::BIGINT", "sum(amount) + 0.25"),
            ("tojson", "bulk", "AS weight", "AS weight, status"),
            ("etl", "duckdb", "sum(qty * price)", "sum(qty * price) * 1.0000001"),
            ("tojson", "bulk", "\n) TO", " WHERE id != 7) TO"),
            ("totals", "skew", "GROUP BY ALL", "WHERE false GROUP BY ALL"),
        ]
        harness = shutil.copytree(ROOT / "tests/bench", self.folder / "harness")
        for name, suite, right, wrong in mistakes:
            with self.subTest(wrong):
                query = (ROOT / f"tests/bench/workloads/{name}.sql").read_text()
                self.assertIn(right, query)
                (harness / f"workloads/{name}.sql").write_text(query.replace(right, wrong))
                done = self.bench(f"{suite}/{name}", harness=harness)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, rf"error: {name}: the .* differ from the .* rows of DuckDB")
                self.assertNotIn(f"| {name} |", done.stdout)

    def test_an_unknown_name_is_refused(self):
        done = self.bench("duckdb/q5")
        self.assertEqual(done.returncode, 2)
        self.assertIn("named duckdb/q5", done.stderr)

    def test_every_pipeline_passes_the_checker(self):
        subprocess.run([os.environ["DFLOW"], "check", ROOT / "tests/bench"], check=True)
