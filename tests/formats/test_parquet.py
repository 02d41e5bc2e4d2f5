"""Parquet, in both directions against pyarrow and DuckDB."""

import signal
import time
import uuid
from datetime import date, timedelta
from datetime import time as time_of_day
from decimal import Decimal
from pathlib import Path

from binary import Binary, rows_of
from parquet_oracles import EPOCH, EVERY, SCHEMA, WAYS, as_printed, duckdb, every_row, pa, pq, unless_sanitized
from workspace import DFLOW, TIMEOUT_SECONDS

COPY = """
param input: string
param compression: string = "zstd"
source rows: Row = fromFile(input, parquet())
sink file = rows |> toFile("out.parquet", parquet(compression: compression))
sink shown = rows |> print(json())
"""
SHOW = """
param input: string = "in.parquet"
source rows: { %s } = fromFile(input, parquet())
sink shown = rows |> print(json())
"""
REJECT = 'sink bad = rejected(rows) |> toFile("bad.json", json())\n'


class Parquet(Binary):
    def write(self, table, name="in.parquet", **options):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(table), self.folder / name, **options)

    def read(self, name):
        return pq.ParquetFile(self.folder / name, page_checksum_verification=True).read()

    def sql(self, query):
        with duckdb.connect() as database:
            return database.execute(query.replace("./", f"{self.folder}/")).fetchall()

    def shown(self, *arguments, **more):
        return rows_of(self.run_job(*arguments, **more))


class EveryType(Parquet):
    def test_pyarrow_and_duckdb_agree_with_it(self):
        self.build(EVERY + COPY)
        rows = every_row(2500)
        table, printed = pa.Table.from_pylist(rows, SCHEMA), as_printed(rows)
        self.write(table, "model.parquet")
        for (way, options), compression in zip(WAYS.items(), ["zstd", "none", "snappy", "gzip"] * 2):
            with self.subTest(way):
                self.write(table, **options)
                self.assert_same(self.shown("input=in.parquet", f"compression={compression}"), printed)
                self.assertTrue(self.read("out.parquet").cast(SCHEMA).equals(table))
                for one, other in ("model", "out"), ("out", "model"):
                    self.assertEqual(self.sql(DIFFERENCE % (one, other)), [])
        self.assertEqual(self.read("out.parquet").schema.field("span").type, pa.duration("us"))

        # Chunks that end in the middle of pages, runs and blocks.
        for way, chunk_bytes in ("deltas", "5000"), ("lz4", "64"), ("zstd", "3000"):
            self.write(table, **WAYS[way])
            self.assert_same(self.shown("input=in.parquet", "-p5", DFLOW_CHUNK_BYTES=chunk_bytes), printed)
        (self.folder / "out.parquet").rename(self.folder / "own.parquet")
        self.assert_same(self.shown("input=own.parquet"), printed)

        self.write(table.slice(0, 0))
        self.assertEqual(self.shown("input=in.parquet"), [])
        self.assertEqual(self.read("out.parquet").cast(SCHEMA), table.slice(0, 0))
        self.assertEqual(self.sql("FROM './out.parquet' SELECT id"), [])

    @unless_sanitized
    def test_what_duckdb_writes_is_read(self):
        self.build(EVERY.replace("duration", "int") + COPY)
        self.write(pa.Table.from_pylist(every_row(5000), SCHEMA))
        expected = self.shown("input=in.parquet")
        self.assertEqual(len(expected), 5000)
        for options in "COMPRESSION snappy", "PARQUET_VERSION v2, COMPRESSION lz4, ROW_GROUP_SIZE 2048":
            self.sql(f"COPY (FROM './in.parquet') TO './duck.parquet' ({options})")
            self.assert_same(self.shown("input=duck.parquet"), expected)


DIFFERENCE = """
SELECT * REPLACE (extra::VARCHAR AS extra, epoch_us("at") AS "at") FROM './%s.parquet' EXCEPT ALL
SELECT * REPLACE (extra::VARCHAR AS extra, epoch_us("at") AS "at") FROM './%s.parquet'
"""
MOMENT = EPOCH + timedelta(days=20454, milliseconds=1500)
ID = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")
# For each field: its type, what the file has, and what it is read as.
CONVERSIONS = {
    "tiny": ("int", pa.scalar(-128, pa.int8()), -128),
    "wide": ("int", pa.scalar(2**32 - 1, pa.uint32()), 2**32 - 1),
    "widest": ("decimal(0)", pa.scalar(2**64 - 1, pa.uint64()), 2**64 - 1),
    "whole": ("float", pa.scalar(-3, pa.int32()), -3),
    "single": ("float", pa.scalar(-1.5, pa.float32()), Decimal("-1.5")),
    "half": ("float", pa.scalar(-0.375, pa.float32()).cast(pa.float16()), Decimal("-0.375")),
    "nan": ("float?", pa.scalar(float("nan")), None),
    "cents": ("decimal(4)", pa.scalar(Decimal("-1.25"), pa.decimal128(5, 2)), Decimal("-1.25")),
    "rounder": ("decimal(1)", pa.scalar(Decimal("7.500"), pa.decimal128(15, 3)), Decimal("7.5")),
    "vast": ("float", pa.scalar(Decimal("-2.50"), pa.decimal256(60, 2)), Decimal("-2.5")),
    "day": ("timestamp", pa.scalar(date(1969, 12, 31)), "1969-12-31T00:00:00Z"),
    "millis": ("timestamp", pa.scalar(MOMENT, pa.timestamp("ms")), "2026-01-01T00:00:01.500Z"),
    "nanos": ("timestamp", pa.scalar(-1, pa.timestamp("ns", "Asia/Tokyo")), "1969-12-31T23:59:59.999999Z"),
    "clock": ("duration", pa.scalar(time_of_day(0, 1), pa.time32("ms")), 60_000),
    "seconds": ("duration", pa.scalar(2, pa.duration("s")), 2000),
    "brief": ("duration", pa.scalar(3000, pa.duration("ns")), Decimal("0.003")),
    "uuid": ("string", pa.scalar(ID.bytes, pa.uuid()), str(ID)),
    "code": ("string", pa.scalar(b"abc", pa.binary(3)), "abc"),
    "spelled": ("int", pa.scalar("12", pa.large_string()), 12),
    "nothing": ("list<int>?", pa.scalar(None), None),
    "pairs": (
        "list<{ key: string, value: int }>",
        pa.scalar([("k", 1)], pa.map_(pa.string(), pa.int8())),
        [{"key": "k", "value": 1}],
    ),
    "partly": ("{ b: int, c: int? }", pa.scalar({"a": [1, 2], "b": 3}), {"b": 3, "c": None}),
    "unknown": ("list<{ c: int? }?>", pa.scalar([{"a": [1, 2]}, None, {"a": []}]), [{"c": None}, None, {"c": None}]),
}


@unless_sanitized
class Reading(Parquet):
    def test_other_types_are_converted(self):
        self.build(SHOW % ", ".join(f"{name}: {kind}" for name, (kind, _, _) in CONVERSIONS.items()))
        table = {name.upper(): pa.repeat(stored, 3) for name, (_, stored, _) in CONVERSIONS.items()}
        expected = {name: value for name, (_, _, value) in CONVERSIONS.items()}
        for options in {}, {"use_dictionary": False, "store_decimal_as_integer": True}:
            self.write(table, use_compliant_nested_type=not options, **options)
            self.assertEqual(self.shown(), [expected] * 3)

    def test_intervals_are_durations_unless_they_have_months(self):
        self.build(SHOW % "span: duration")
        self.sql("COPY (FROM (VALUES (INTERVAL '1 day 1.5 seconds')) AS _(span)) TO './in.parquet'")
        self.assertEqual(self.shown(), [{"span": 86_401_500}])
        self.sql("COPY (SELECT INTERVAL 1 MONTH AS span) TO './in.parquet'")
        self.run_job(status=1, says="in.parquet:1: field `span`: found an interval with months")
        self.sql("COPY (SELECT 1::BIGINT AS span) TO './in.parquet'")
        self.run_job(status=1, says="it does not say what unit that is in")

    def test_rows_that_do_not_fit_are_named_or_rejected(self):
        fields = "id: int, text: string, tags: list<int>, ratio: float"
        table = {
            "id": pa.array([1, None, 3, 4, 2**63, 6, 7], pa.uint64()),
            "text": [b"a", b"b", b"\xff", b"d", b"e", b"f", b"g"],
            "tags": [[], [1], [], [1, None], [], [], [7]],
            "ratio": [0.0, 0.0, 0.0, 0.0, 0.0, float("inf"), 0.0],
        }
        self.write(table)
        self.build(SHOW % fields)
        self.run_job(status=1, says="in.parquet:2: field `id`: found null, expected")
        self.build(SHOW % fields + REJECT)
        for use_dictionary in True, False:
            self.write(table, use_dictionary=use_dictionary, row_group_size=4)
            self.assertEqual([row["id"] for row in self.shown()], [1, 7])
            bad = rows_of((self.folder / "bad.json").read_text())
            self.assertEqual(rows_of(bad[0]["raw"]), [{"text": "b", "tags": [1], "ratio": 0}])
            self.assertEqual(
                [row["reason"].split("`")[:2] for row in bad],
                [
                    [f"in.parquet:{n}: field ", name]
                    for n, name in enumerate(["id", "text", "tags[1]", "id", "ratio"], 2)
                ],
            )

    def test_what_cannot_be_read_is_named(self):
        self.build(SHOW % "id: int" + REJECT)
        for table, options, problem in [
            ({"di": [1]}, {}, "in.parquet: field `id`: the file has no such column"),
            ({"a": [1], "b": [1]}, {}, 'its columns are "a", "b"'),
            ({"Id": [1], "ID": [2]}, {}, "in.parquet: field `id`: the file has more than one such column"),
            ({"id": [1.5]}, {}, "in.parquet: field `id`: the file has a float, which cannot be read as an `int`"),
            ({"id": [[1]]}, {}, "the file has a list, which cannot be read as an `int`"),
            (
                {"id": [1]},
                {"compression": "brotli"},
                "in.parquet: column `id` of row group 1 is compressed with BROTLI",
            ),
        ]:
            self.write(table, **options)
            self.run_job(status=1, says=problem)
        self.sql("COPY (SELECT 1::VARIANT AS id) TO './in.parquet'")
        self.run_job(status=1, says="the file has a variant")
        self.write({"id": [1], "other": [2]}, compression={"id": "none", "other": "brotli"}, write_page_checksum=True)
        self.assertEqual(self.shown(), [{"id": 1}])

        sound = (self.folder / "in.parquet").read_bytes()
        for contents, problem in [
            (b"", "in.parquet is not a Parquet file"),
            (b"id\n1\n2\n3\n4\n5\n6\n", "in.parquet is not a Parquet file"),
            (sound[:-1], "in.parquet has no Parquet footer, so it was cut short"),
            (sound[:-4] + b"PARE", "in.parquet is encrypted"),
            (sound[:-8] + b"\xff\xff\xff\x7fPAR1", "in.parquet has a damaged Parquet footer"),
            (sound.replace(b"\1" + bytes(7), b"\5" + bytes(7), 1), "is damaged: a page does not match its checksum"),
        ]:
            self.put("in.parquet", contents)
            self.run_job(status=1, says=problem)
        self.finish(self.start("./job", "input=-"), 2, "standard input must be a whole file and not a pipe", sound)

    def test_names_match_as_in_csv(self):
        self.build(SHOW % "unit_price: int?, user_id: int, userid: int?, inner: { first_name: string? }, shop_id: int?")
        self.write({"Unit Price": [1], "user_id": [2], "inner": [{"firstName": "a"}]}, "in/Shop%20ID=3/a.parquet")
        expected = {"unit_price": 1, "user_id": 2, "userid": None, "inner": {"first_name": "a"}, "shop_id": 3}
        self.assertEqual(self.shown("input=in"), [expected])

    def test_many_files_are_read_side_by_side(self):
        """They are open at once, so each gives up the room that a large page took. A repeated text takes none."""
        names, rows = [f"c{n}" for n in range(8)], 30_000
        self.build(f"""
          source rows: {{ text: string, {", ".join(f"{name}: int" for name in names)} }} = fromFile("in", parquet())
          sink totals = rows |> eventTime(@2026-01-01 + 1ms * .c0, lag: 1s) |> window(tumbling(1d))
            |> aggregate({{ total: sum(.c0 + .c7), texts: sum(if startsWith(.text, "xx") then 1 else 0) }})
            |> map({{ .total, .texts }}) |> print(json())
        """)
        numbers = dict.fromkeys(names, pa.array(range(rows)))
        texts = pa.array([f"xx{n:060}" for n in range(rows)])
        self.write({**numbers, "text": texts}, "in/0.parquet", compression="none")
        for n in range(1, 40):
            (self.folder / f"in/{n}.parquet").hardlink_to(self.folder / "in/0.parquet")
        long = pa.chunked_array([pa.repeat("x" * 100_000, rows // 100)] * 100)[:6000]
        table = {**dict.fromkeys(names, pa.repeat(0, len(long))), "text": long}
        self.write(table, "in/long.parquet", use_dictionary=False, column_encoding={"text": "DELTA_BYTE_ARRAY"})
        self.assertEqual(self.shown(), [{"total": 40 * 2 * sum(range(rows)), "texts": 40 * rows + len(long)}])

    def test_fields_come_from_partition_folders(self):
        self.build(SHOW % "id: int, day: timestamp, shop: string?")
        shops = ["a/b=é %", None, "007"]
        table = pa.table({"id": [0, 1, 2], "day": [date(2026, 1, 1 + n) for n in range(3)], "shop": shops})
        expected = [{"id": n, "day": f"2026-01-0{1 + n}T00:00:00Z", "shop": shops[n]} for n in range(3)]
        pq.write_to_dataset(table, self.folder / "arrow", ["day", "shop"])
        self.write(table)
        self.sql("COPY (FROM './in.parquet') TO './duck' (FORMAT parquet, PARTITION_BY (day, shop))")
        self.put("arrow/_SUCCESS", "")
        for path in "arrow", "duck/*/*/*.parquet":
            self.assertEqual(self.shown(f"input={path}"), expected)
        self.write({"id": [1]}, "bad/day=soon/a.parquet")
        self.run_job("input=bad", status=1, says='field `day`: in the name of its folder: found "soon"')


@unless_sanitized
class Writing(Parquet):
    def test_large_output_has_row_groups_with_true_statistics(self):
        self.build("""
          source numbers: int = fromSequence(count: 500_000)
          let rows = numbers |> map({
            n: it - 7, shop: "shop ${div(it, 1000)}", price: ((it - 400_000) / 100) as decimal(2), ratio: 0.0 * it,
            rare: if it % 100_000 == 0 then it else null,
          })
          sink file = rows |> toFile("out.parquet", parquet())
          sink parts = rows |> toDirectory("parts", parquet(), partitionBy: { odd: .n % 2 == 0 })
          sink keys = numbers |> filter(it == 0) |> map({ m: [(if it == 0 then null else it): "x"] })
            |> toFile("keys.parquet", parquet())
        """)
        self.run_job()
        file = pq.ParquetFile(self.folder / "out.parquet")
        self.assertGreater(file.num_row_groups, 1)
        self.assertEqual(file.read().column("n").to_pylist(), list(range(-7, 499_993)))
        for group in range(file.num_row_groups):
            for number, column in enumerate(file.read_row_group(group).columns):
                stated = file.metadata.row_group(group).column(number).statistics
                values = column.drop_null().to_pylist()
                self.assertEqual((stated.min, stated.max), (min(values, default=None), max(values, default=None)))
                self.assertEqual(stated.null_count, column.null_count)
        self.assertIn("RLE_DICTIONARY", file.metadata.row_group(0).column(1).encodings)
        totals = "SELECT count(*), sum(n), sum(price), count(DISTINCT shop), count(rare) FROM './%s'"
        self.assertEqual(self.sql(totals % "parts/*/*.parquet"), self.sql(totals % "out.parquet"))
        self.assertEqual(
            self.sql("SELECT n FROM './out.parquet' WHERE price = -0.01 AND shop = 'shop 399'"), [(399_992,)]
        )
        self.assertEqual(self.read("keys.parquet").to_pylist(), [{"m": [{"key": None, "value": "x"}]}])

    def test_bytes_are_read_back_from_the_names_of_folders(self):
        keys = [b'a"\\', "é".encode(), b"\xff\0"]
        self.write({"n": [0, 1, 2], "key": keys})
        self.build("""
          param input: string
          param output: string
          source rows: { n: int, key: bytes } = fromFile(input, parquet())
          sink parts = rows |> map({ .n, kept: .key }) |> toDirectory(output, parquet(), partitionBy: { key: .kept })
        """)
        self.run_job("input=in.parquet", "output=once")
        self.run_job("input=once", "output=twice")
        self.assertEqual(
            self.sql("SELECT kept FROM read_parquet('./twice/*/*', hive_partitioning = false) ORDER BY n"),
            [(key,) for key in keys],
        )

    def kill_once_it_has_committed(self):
        before = len(list(self.folder.glob("parts/*/part-*")))
        job = self.start("./job", "rounds=3000", DFLOW_CHUNK_BYTES="300")
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while len(list(self.folder.glob("parts/*/part-*"))) < before + 6:
            self.assertIsNone(job.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
        job.send_signal(signal.SIGKILL)
        job.wait()

    def test_a_killed_job_goes_on_from_the_middle_of_a_row_group(self):
        text = """
          param rounds: int = 0
          fn slow(n: int) -> bool {
            var text = "${n}"
            for i in range(0, rounds) { text = sha256(text) }
            return text != ""
          }
          job { checkpoints: "ck", checkpointEvery: 20ms }
          source rows: { n: int, tags: list<string> } = fromFile("in", parquet())
          let slowed = rows |> filter(slow(.n))
          sink parts = slowed |> toDirectory("parts", parquet(), partitionBy: { odd: .n % 2 })
          sink file = slowed |> toFile("out.parquet", parquet())
        """
        rows = [{"n": n, "tags": [f"t{n}"] * (n % 3)} for n in range(30_000)]
        table = pa.Table.from_pylist(rows[:-5])
        self.write(table, "in/a.parquet", row_group_size=20_000)
        self.build(text)
        self.kill_once_it_has_committed()
        self.kill_once_it_has_committed()

        self.write(table.slice(1), "in/a.parquet")
        self.run_job(status=1, says="in/a.parquet, an input of `rows`, has changed since the checkpoint")
        self.write(table, "in/a.parquet", row_group_size=20_000)
        self.build(text.replace("slowed |> toFile", "slowed |> map({ .n }) |> toFile"))
        self.run_job(status=1, says="the file of `file` was begun with other columns")

        self.build(text)
        self.write(pa.Table.from_pylist(rows[-5:]), "in/b.parquet")
        self.run_job("--parallelism=3", says="resuming from")
        self.assert_same(self.read("out.parquet").to_pylist(), rows)
        parts = [row for path in self.folder.glob("parts/*/part-*") for row in self.read(path).to_pylist()]
        self.assert_same(sorted(parts, key=lambda row: row["n"]), rows)


@unless_sanitized
class Example(Parquet):
    def test_it_fills_in_three_days(self):
        output = self.finish(self.start(Path(__file__).parents[2] / "examples/backfill/run", DFLOW=DFLOW))
        expected = ["category,hours,revenue"]
        for first, name in enumerate(["books", "garden", "tea"]):
            paid = (n for n in range(first, 3 * 86_400, 3) if n % 10 != 9)
            expected.append(f"{name},72,{sum((1 + n % 4) * (Decimal('2.50') + n % 7) for n in paid)}")
        self.assertEqual(output.splitlines(), expected)
