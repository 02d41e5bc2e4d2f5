"""What takes a Spark of its own: dflow's command line for it, and a script that stands alone."""

import os

from session import FLAGS, install
from test_duckdb import SOURCE, TOTAL_ROWS, WithOrders


def setUpModule():
    install("spark")


class Spark(WithOrders):
    def test_it_starts_spark_and_leaves_nothing_behind(self):
        before = sorted(self.folder.rglob("*"))
        self.assertEqual(self.dflow("run", "totals.dflow", "--engine", "spark"), TOTAL_ROWS)
        self.assertEqual(sorted(self.folder.rglob("*")), before)

    def test_a_script_stands_alone(self):
        self.put("job.dflow", SOURCE + 'sink out = orders |> toFile("out", csv(), orderBy: -.id)\n')
        self.dflow("build", "job.dflow", "--emit", "spark", "-o", "job.sql")
        self.finish(self.start(os.environ["SPARK_HOME"] + "/bin/spark-sql", *FLAGS, "-f", "job.sql"))
        written = "".join(path.read_text() for path in sorted(self.folder.glob("out/part-*")))
        rows = [line for line in written.splitlines() if line != "id,item,price,at"]
        self.assertEqual(rows[:2], ["3,'=tea,1.25,2026-01-01T00:00:00Z", "2,cups,,2026-01-01T00:01:10Z"])
