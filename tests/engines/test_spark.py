"""What takes a Spark of its own: dflow's command line for it, and a script that stands alone."""

import os

from session import FLAGS, install
from test_duckdb import SOURCE, TOTAL_ROWS, WithOrders

# What a script that stands alone cannot pass through Parquet, and the older forms of lists and maps.
SPANS = 'source rows: { span: duration, extra: json } = fromList([{ span: 1500us, extra: parseJson("[1]") }])\n'
SPARKS_OWN = """
SET spark.sql.parquet.writeLegacyFormat = true;
INSERT OVERWRITE DIRECTORY 'own' USING parquet OPTIONS (compression 'lz4')
SELECT INTERVAL '0.000001' SECOND * span AS span, extra, array(1, 2) AS old, map('k', 1.5) AS pairs
FROM parquet.`spans.parquet`;
"""
READ_SPARKS_OWN = """
type Row = { span: duration, extra: json, old: list<int>, pairs: map<string, decimal(1)> }
source rows: Row = fromFile("own", parquet())
sink out = rows |> print()
"""


def setUpModule():
    install("spark")


class Spark(WithOrders):
    def test_it_starts_spark_and_leaves_nothing_behind(self):
        before = sorted(self.folder.rglob("*"))
        self.assertEqual(self.dflow("run", "totals.dflow", "--engine", "spark"), TOTAL_ROWS)
        self.assertEqual(sorted(self.folder.rglob("*")), before)

    def test_a_script_stands_alone(self):
        self.put("job.dflow", SOURCE + 'sink out = orders |> toFile("out", csv(), orderBy: -.id)\n')
        of_csv = self.dflow("build", "job.dflow", "--emit", "spark")

        # Spark is slow to start, so one runs all of these.
        def run_scripts():
            self.put("all.sql", of_csv + (self.folder / "job.sql").read_text() + SPARKS_OWN)
            self.finish(self.start(os.environ["SPARK_HOME"] + "/bin/spark-sql", *FLAGS, "-f", "all.sql"))

        self.put("job.dflow", SPANS + 'sink out = rows |> toFile("spans.parquet", parquet())')
        self.dflow("run", "job.dflow")
        self.copy_parquet_by_script("spark", run_scripts)
        self.put("job.dflow", READ_SPARKS_OWN)
        self.assertEqual(self.dflow("run", "job.dflow"), '{"span":1.5,"extra":[1],"old":[1,2],"pairs":{"k":1.5}}\n')
        written = "".join(path.read_text() for path in sorted(self.folder.glob("out/part-*")))
        rows = [line for line in written.splitlines() if line != "id,item,price,at"]
        self.assertEqual(rows[:2], ["3,'=tea,1.25,2026-01-01T00:00:00Z", "2,cups,,2026-01-01T00:01:10Z"])
