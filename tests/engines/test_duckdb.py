"""`run --engine`, `auto`, `verify` and `--emit`, with the real DuckDB."""

import json
import os
import signal
import time

from session import install
from workspace import DFLOW, Workspace

ORDERS = "id,item,price,at\n1,=tea,4.50,2026-01-01T00:00:10Z\n2,cups,,2026-01-01T00:01:10Z\n3,=tea,1.25,2026-01-01\n"
SOURCE = 'source orders: { id: int, item: string, price: decimal(2)?, at: timestamp } = fromFile("orders.csv", csv())\n'
TOTALS = SOURCE + "sink out = orders |> keyBy(.item) |> aggregate({ total: sum(.price) }) |> print(orderBy: .item)\n"
TOTAL_ROWS = '{"item":"=tea","total":5.75}\n{"item":"cups","total":0.00}\n'
MINUTES = SOURCE + (
    "let timed = orders |> eventTime(.at, lag: 1s)\n"
    "sink out = timed |> window(tumbling(1m)) |> aggregate({ n: count() }) |> print()\n"
)
# Every type that a script which stands alone can pass through Parquet.
NESTED = """type Row = {
  id: int, ok: bool, ratio: float?, price: decimal(2), `the text`: string?, blob: bytes, at: timestamp,
  times: list<timestamp?>, counts: map<string, bytes>?, inner: { `a b`: int, Deep: { at: timestamp }? }?, shop: string?,
}
param input: string = "native"
source rows: Row = fromFile(input, parquet())
"""
NESTED_ROWS = (
    '{"id":1,"ok":true,"ratio":0.5,"price":-4.50,"the text":"é","blob":"\\\\xff","at":"1969-12-31T23:59:59.999999Z",'
    '"times":["2026-01-01T00:00:00Z",null],"counts":{"a":"x","b":""},'
    '"inner":{"a b":1,"Deep":{"at":"2026-01-01T00:00:00Z"}},"shop":"007"}\n'
    '{"id":2,"ok":false,"ratio":null,"price":0.00,"the text":null,"blob":"","at":"2026-01-01T00:00:00Z",'
    '"times":[],"counts":null,"inner":null,"shop":null}\n'
)


def setUpModule():
    install("duckdb")


class WithOrders(Workspace):
    def setUp(self):
        super().setUp()
        self.put("orders.csv", ORDERS)
        self.put("totals.dflow", TOTALS)
        self.environment.update(XDG_CONFIG_HOME=str(self.folder), DFLOW_ENGINES="", DFLOW_CFLAGS="-O0")

    def copy_parquet_by_script(self, engine, run_script):
        """From a native job to the engine's own reader, and from its own writer back. `shop` is only in a folder."""
        self.put("rows.json", NESTED_ROWS)
        fields = ".id, .ok, .ratio, .price, .`the text`, .blob, .at, .times, .counts, .inner"
        sink = f"""sink out = rows |> map({{ {fields} }})
          |> toDirectory("native", parquet(), partitionBy: {{ shop: if .ok then "007" else null }})"""
        self.put("job.dflow", NESTED.replace("parquet()", "json()") + sink)
        self.dflow("run", "job.dflow", "input=rows.json")
        self.put("job.dflow", NESTED + 'sink out = rows |> toFile("copy", parquet(compression: "snappy"))')
        self.dflow("build", "job.dflow", "--emit", engine, "-o", "job.sql")
        run_script()
        self.put("job.dflow", NESTED + "sink out = rows |> print(orderBy: .id)")
        self.assertEqual(self.dflow("run", "job.dflow", "input=copy"), NESTED_ROWS)

    def on_duckdb(self, text, *arguments, **expectations):
        self.put("job.dflow", text)
        return self.dflow("run", "job.dflow", "--engine", "duckdb", *arguments, **expectations)


class Running(WithOrders):
    def test_it_needs_no_c_compiler_and_leaves_nothing_behind(self):
        self.assertEqual(
            self.on_duckdb(TOTALS, CC="/no/cc", says="3 rows read, 2 written, 0 late, 0 rejected"), TOTAL_ROWS
        )
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_it_closes_as_a_native_job_does(self):
        self.put("orders.csv", ORDERS + "four,tea,,2026-01-01\n")
        text = TOTALS + "sink bad = rejected(orders) |> print()\n"
        self.on_duckdb(text, says=": 3 rows read, 3 written, 0 late, 1 rejected\n")
        self.dflow("run", "job.dflow", says=": 3 rows read, 3 written, 0 late, 1 rejected\n")

    def test_it_says_nothing_once_its_reader_has_gone(self):
        process = self.start(DFLOW, "run", "totals.dflow", "--engine", "duckdb")
        process.stdout.close()
        self.assertEqual((process.stderr.read(), process.wait()), (b"", 0))

    def test_files_and_partitions_are_those_of_a_native_job(self):
        self.put(
            "job.dflow",
            SOURCE + "param to: string\n"
            'sink a = orders |> toFile("${to}/all.csv", csv(delimiter: ";"))\n'
            'sink b = orders |> toDirectory("${to}/parts", json(), partitionBy: { .item })\n',
        )
        written = []
        for engine in ("native", "duckdb"):
            (self.folder / engine).mkdir()
            self.dflow("run", "job.dflow", "--engine", engine, f"to={engine}")
            files = (self.folder / engine).rglob("*.[cj]s*")
            written.append(sorted((path.parent.name.replace(engine, ""), path.read_text()) for path in files))
        self.assertEqual(len(written[0]), 3)
        self.assertEqual(*written)

    def test_avro_is_written_and_read(self):
        self.on_duckdb(SOURCE + 'sink out = orders |> toFile("orders.avro", avro())\n')
        self.assertEqual(self.on_duckdb(TOTALS.replace('.csv", csv', '.avro", avro')), TOTAL_ROWS)

    def test_parquet_is_written_and_read(self):
        self.on_duckdb(SOURCE + 'sink out = orders |> toFile("orders.parquet", parquet())\n')
        self.assertEqual(self.on_duckdb(TOTALS.replace('.csv", csv', '.parquet", parquet')), TOTAL_ROWS)
        self.copy_parquet_by_script("duckdb", lambda: self.finish(self.start(os.environ["DUCKDB"], "-f", "job.sql")))

    def test_params_are_checked_as_by_a_job(self):
        text = SOURCE + "param n: int\nsink out = orders |> keyBy(.id) |> running({}, last: n) |> discard()\n"
        self.on_duckdb(text, status=2, says="param `n` is required")
        self.on_duckdb(text, "n=0", status=2, says="job.dflow:3: `last` must be above 0")
        self.on_duckdb(text, "n=1", "--checkpoints", "kept", status=2, says="keeps no checkpoints")
        self.assertIn("n=<int>", self.on_duckdb(text, "--help"))

    def test_a_fault_leaves_the_old_file(self):
        self.put("out.json", "old")
        text = SOURCE + 'sink out = orders |> map(.price!) |> toFile("out.json", json())\n'
        self.on_duckdb(text, status=1, says='{"id":2,')
        self.on_duckdb(text, status=1, says="job.dflow:2: `!` found null", CC="/no/cc", DFLOW_CACHE="elsewhere")
        self.assertEqual((self.folder / "out.json").read_text(), "old")

    def test_the_key_of_ordered_can_fault(self):
        text = SOURCE + "sink out = orders |> eventTime(.at) |> keyBy(.price!) |> ordered() |> print()\n"
        self.on_duckdb(text, status=1, says="job.dflow:2: `!` found null", CC="/no/cc")
        self.assertEqual(self.on_duckdb(text.replace("keyBy(.price!)", "map(.id)")).split(), ["3", "1", "2"])

    def test_a_value_beyond_the_engine_is_not_taken_for_a_fault(self):
        text = 'source s: string = fromList(["\\u{1F80}"])\nsink out = s |> map(try upper(it)) |> print()\n'
        self.on_duckdb(text, status=3, says="DuckDB failed on input that a native job takes")

    def test_decimals_that_duckdb_would_misread(self):
        text = (
            "param n: string\nsource s: string = fromList([n])\nsink out = s |> map(try %s as decimal(30)) |> print()"
        )
        self.assertEqual(self.on_duckdb(text % "it as float", "n=1.5e-30"), "0." + "0" * 29 + "2\n")
        self.assertEqual(self.on_duckdb(text % "it", "n=-955909090e-8"), "-9.5590909" + "0" * 23 + "\n")
        self.assertEqual(self.on_duckdb(text.replace("30", "38") % "it as float", "n=1e-38"), "0." + "0" * 37 + "1\n")
        self.assertEqual(self.on_duckdb(text.replace("30", "10") % "it as float", "n=1.000000729929886e28"), "null\n")

    def test_text_that_only_looks_like_a_number_is_no_timestamp(self):
        text = 'source s: string = fromList(["03.04.2026", "."])\nsink out = s |> map(try it as timestamp) |> print()'
        self.assertEqual(self.on_duckdb(text), "null\nnull\n")

    def test_durations_are_read_as_literals_or_milliseconds(self):
        text = """source s: string = fromList(["-1_0m", " 7us", "1.5", "1.5s", "1e", "999999999d"])
            sink out = s |> map(try it as duration) |> print()"""
        self.assertEqual(self.on_duckdb(text).split(), ["-600000", "0.007", "1.5", "null", "null", "null"])

    def test_no_column_is_taken_from_the_name_of_tmpdir(self):
        (self.folder / "row=1").mkdir()
        self.assertEqual(self.on_duckdb(TOTALS, TMPDIR=str(self.folder / "row=1")), TOTAL_ROWS)

    def test_matches_from_several_files_come_in_order_of_value(self):
        text = """source names: string = fromFile("names", lines())
            source one: int = fromList([1])
            sink out = lookup(one, names |> keyBy(len(it)), on: it) |> map(.right) |> print(lines())"""
        self.put("names/1", "z\nx\n")
        self.assertEqual(self.on_duckdb(text), "z\nx\n")
        self.put("names/2", "y\n")
        self.assertEqual(self.on_duckdb(text), "x\ny\nz\n")

    def test_ctrl_c_ends_the_engine_and_clears_up(self):
        slow = self.put_script("slow", "touch started; exec sleep 100")
        job = self.start(DFLOW, "run", "totals.dflow", "--engine", "duckdb", DUCKDB=slow)
        while not (self.folder / "started").exists() and job.poll() is None:
            time.sleep(0.02)
        job.send_signal(signal.SIGINT)
        self.finish(job, status=130)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])


class Choosing(WithOrders):
    def auto(self, path="totals.dflow", **expectations):
        return self.dflow("run", path, "--engine", "auto", **expectations)

    def test_small_input_goes_to_duckdb(self):
        says = "engine: duckdb, by `use duckdb if bounded and size < 100MB` in the defaults; the input is bounded, 1"
        self.assertEqual(self.auto(says=says), TOTAL_ROWS)

    def test_a_lag_keeps_it_native(self):
        self.put("job.dflow", MINUTES)
        output = self.auto("job.dflow", says="not duckdb: it would keep rows that the `lag` at job.dflow:2 makes late")
        self.assertEqual([json.loads(line)["n"] for line in output.splitlines()], [1, 1])

    def test_what_sql_does_slowly_stays_native(self):
        deduped = "orders |> eventTime(.at) |> keyBy(.item) |> dedupe(within: 1m)"
        self.put("job.dflow", f"{SOURCE}sink out = {deduped} |> discard()\n")
        self.auto("job.dflow", says="not duckdb: the `dedupe` at job.dflow:2 could take time")

    def test_the_file_changes_the_rules(self):
        self.put("dflow/engines.conf", "# Ours\nuse duckdb if size < 10B\nuse native if size > 0.01kB\nuse duckdb\n")
        self.assertEqual(self.auto(says="engine: native, by `use native if size > 0.01kB` in "), TOTAL_ROWS)

    def test_the_next_engine_takes_over_from_one_that_fails(self):
        self.put("rules", "cluster spark spark://127.0.0.1:1\nuse spark if cluster\nuse duckdb\n")
        self.put_script("spark/bin/spark-sql", 'echo "IOException: no way to $*" >&2; exit 1')
        settings = {"DFLOW_ENGINES": "rules", "SPARK_HOME": str(self.folder / "spark")}
        self.assertEqual(self.auto(says="warning: spark failed before it wrote anything", **settings), TOTAL_ROWS)
        self.auto(says="--master spark://127.0.0.1:1", **settings)
        self.assertEqual(self.auto(says="engine: native", DUCKDB="false"), TOTAL_ROWS)

    def test_a_row_too_long_to_come_back_is_left_to_a_native_job(self):
        self.put(
            "job.dflow",
            """source numbers: int = fromSequence(count: 1_000_000)
            sink out = numbers |> aggregate({ all: collect(it + 10_000_000_000_000_000) }) |> toFile("out", json())""",
        )
        self.dflow("run", "job.dflow", "--engine", "auto", says="takes over: job.dflow:2: `out` has a row of over 16")
        self.assertEqual(len(json.loads((self.folder / "out").read_text())["all"]), 1_000_000)

    def test_bad_data_is_not_tried_again(self):
        self.put("orders.csv", ORDERS + "four,cups,1,2026-01-01\n")
        self.auto(status=1, says="orders.csv:5: field `id`", CC="/no/cc")


class Verifying(WithOrders):
    def verify(self, text, **expectations):
        self.put("job.dflow", text)
        return self.dflow("verify", "job.dflow", "--engines", "native,duckdb", **expectations)

    def test_it_counts_rows_and_writes_to_no_sink(self):
        report = self.verify(SOURCE + 'sink copy = orders |> toFile("copy.csv", csv())\n')
        self.assertRegex(report, r"native +duckdb\ncopy +3 +3\nseconds .*\n\nThe engines agree\.")
        self.assertFalse((self.folder / "copy.csv").exists())

    def test_lateness_is_told_apart(self):
        report = self.verify(MINUTES)
        self.assertIn("`out` differs between native and duckdb in 2 rows, which lateness explains", report)
        self.assertRegex(report, r'only duckdb: .*"n":2')
        self.assertIn("The engines agree, but for late rows.", report)

    def test_wrong_rows_fail_it_but_last_digits_do_not(self):
        def after(edit):
            return self.put_script(
                "edited", f"{os.environ['DUCKDB']} \"$@\" && sed -i '{edit}' tmp/dflow-duckdb-*/rows*"
            )

        report = self.verify(MINUTES, status=1, says="do not agree", DUCKDB=after('s/"n":2/"n":7/'))
        self.assertIn("in 2 rows even when no row is late", report)
        halves = SOURCE + "sink out = orders |> map({ x: .id / 2 }) |> print()\n"
        self.assertIn("last digits of floats, in 1 row", self.verify(halves, DUCKDB=after("s/:1.5/&00000000001/")))
        self.verify(halves, status=1, DUCKDB=after("s/:1.5/&001/"))


class Emitting(WithOrders):
    def run_alone(self, text, *params):
        self.put("job.dflow", text)
        self.dflow("build", "job.dflow", "--emit", "duckdb", "-o", "job.sql", *params)
        return self.finish(self.start(os.environ["DUCKDB"], "-bail", "-f", "job.sql"))

    def test_csv_is_as_dflow_writes_it(self):
        text = SOURCE + "param least: int\nsink out = orders |> filter(.id >= least) |> print(csv())\n"
        self.assertEqual(self.run_alone(text, "least=2"), self.on_duckdb(text, "least=2"))

    def test_duckdb_does_not_guess_at_quotes_or_folders(self):
        for name, rows, reader in [
            ("in.csv", "'x',1\n", "csv(header: false)"),
            ("in.json", """{"a":"'x'","b":1}\n""", "json()"),
        ]:
            self.put(f"b=9/{name}", rows)
            text = (
                f'source rows: {{ a: string, b: int }} = fromFile("b=9/{name}", {reader})\nsink out = rows |> print()'
            )
            self.assertEqual(self.run_alone(text), """{"a":"'x'","b":1}\n""")

    def test_nested_rows_are_as_dflow_writes_them(self):
        text = (
            SOURCE + "sink out = orders |> keyBy(.item) |> aggregate({ all: collect(it) }) |> print(orderBy: .item)\n"
        )
        self.assertEqual(self.run_alone(text), self.on_duckdb(text))
