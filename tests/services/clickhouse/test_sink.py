"""Values and tables of `toClickHouse`."""

import sinks
from server import WithClickHouse
from sinks import EVERY_TYPE, KEPT

NARROW = """CREATE TABLE t (
  id UInt8, flag UInt8, ratio Float32, price Decimal(9, 4), text UUID, raw FixedString(3), at DateTime('Asia/Tokyo'),
  took Int128, note LowCardinality(Nullable(String)), tags Array(Enum8('it''s, (odd)' = -1, 'b' = 2)),
  counts Map(LowCardinality(String), Decimal(50, 1)), place Tuple(String, Nullable(Int16)), anything String,
  maybe Array(UInt16), other String DEFAULT 'usual'
) ENGINE = MergeTree ORDER BY id"""
NARROW_ROW = {
    "id": 255,
    "flag": True,
    "ratio": 0.5,
    "price": "-99999.99",
    "text": "123e4567-E89B-12d3-a456-426614174000",
    "raw": "ab",
    "at": "2026-01-01T00:00:00.9Z",
    "took": -1,
    "note": "n",
    "tags": ["it's, (odd)", "b"],
    "counts": {"a": -3},
    "place": {"city": "c", "zip": -32768},
    "anything": [1],
    "maybe": [65535],
}


class Writing(sinks.Writing, WithClickHouse):
    def test_every_type_in_the_table_that_it_asks_for(self):
        self.create("every_type")
        self.write("every_type", EVERY_TYPE, *KEPT).end()
        differences = [
            {"raw": "FF0061", "at": "2026-01-02 03:04:05.678901", "took": 90_061_000_001},
            {"raw": "", "at": "1969-12-31 23:59:59.999999", "took": -1},
        ]
        texts = [{"anything": '{"a":[1,"x\\\\y"]}', "maybe": "[1,2]"}, {"anything": "3"}]
        self.assertEqual(
            self.select("SELECT * REPLACE (toString(price) AS price, hex(raw) AS raw) FROM t ORDER BY id DESC"),
            [{**row, **other, **text} for row, other, text in zip(EVERY_TYPE, differences, texts)],
        )

    def test_a_table_of_ones_own_holds_what_fits_and_refuses_the_rest(self):
        self.sql(NARROW)
        for field, value, says in (
            ("id", 256, "`id`, of type UInt8, cannot hold 256: it is out of range"),
            ("id", -1, "out of range"),
            ("ratio", 1e300, "out of range"),
            ("price", "100000", "out of range"),
            ("text", "123e4567-e89b-12d3-a456-42661417400g", "not a UUID"),
            ("raw", "abcd", "too long"),
            ("at", "1969-12-31T23:59:59Z", "out of range"),
            ("tags", ["c"], "none of those names"),
            ("maybe", None, "not Nullable"),
        ):
            self.write("every_type", [{**NARROW_ROW, field: value}]).end(1, says)
        self.write("every_type", [NARROW_ROW]).end()
        self.assertEqual(
            self.contents("t"),
            [
                {
                    **NARROW_ROW,
                    "price": -99999.99,
                    "text": NARROW_ROW["text"].lower(),
                    "raw": "ab\0",
                    "at": "2026-01-01 09:00:00",
                    "took": -1000,
                    "place": ["c", -32768],
                    "anything": "[1]",
                    "other": "usual",
                }
            ],
        )

    def test_dates_and_other_precisions(self):
        self.create("every_type")
        for column, shown in (
            ("Date", "2026-01-02"),
            ("Date32", "2026-01-02"),
            ("DateTime64(3, 'UTC')", "2026-01-02 03:04:05.678"),
            ("DateTime64(9, 'UTC')", "2026-01-02 03:04:05.678901000"),
        ):
            self.sql("TRUNCATE TABLE t")
            self.sql(f"ALTER TABLE t MODIFY COLUMN at {column}")
            self.write("every_type", EVERY_TYPE[:1]).end()
            self.assertEqual(self.sql("SELECT at FROM t"), shown)

    def test_tables_that_do_not_fit_come_with_their_remedies(self):
        self.sql("CREATE TABLE t (id String, name String) ENGINE = MergeTree ORDER BY tuple()")
        self.mend(self.write("items", []), "its column `id` is of type String, which cannot hold the type `int`")
        self.mend(self.write("items", [], *KEPT), "it remembers the last 0 inserts")
        self.write("items", [{"id": 1, "name": "a"}], *KEPT).end()
        self.sql("CREATE TABLE m (id Int64, name String) ENGINE = Memory")
        self.write("items", [], "--checkpoints", "other", table="m").end(1, "cannot tell an insert that is repeated")

    def test_an_insert_into_many_partitions_needs_leave_and_a_window_to_match(self):
        self.sql(
            "CREATE TABLE t (id Int64, name Nullable(String)) ENGINE = MergeTree PARTITION BY id ORDER BY id"
            " SETTINGS non_replicated_deduplication_window = 100"
        )
        rows = [{"id": n} for n in range(101)]
        self.write("items", rows, "--checkpoints", "ckpt").end(1, "raise `max_partitions_per_insert_block` in `url`")
        self.address += "&max_partitions_per_insert_block=2000"
        self.mend(self.job("items", "--checkpoints", "ckpt"), "the last 100 inserts, and exactly-once needs 2000")
        self.job("items", "--checkpoints", "ckpt").end()
        self.assertEqual(self.sql("SELECT count() FROM t"), "101")

    def test_a_key_needs_a_table_that_replaces_by_it(self):
        for engine, says in (
            ("MergeTree ORDER BY id", "is not a ReplacingMergeTree"),
            ("ReplacingMergeTree ORDER BY id", "no column for versions"),
            ("ReplacingMergeTree(v) ORDER BY (id, name)", "its ORDER BY is not just"),
            ("ReplacingMergeTree(v) ORDER BY id % 2", "its ORDER BY is not just"),
            ("ReplacingMergeTree(v) PARTITION BY name ORDER BY id", "partitioned by `name`"),
            ("ReplacingMergeTree(v) PARTITION BY id % 2 ORDER BY (id)", None),
        ):
            self.sql(f"CREATE OR REPLACE TABLE t (id Int64, name String, v UInt64) ENGINE = {engine}")
            self.sql(f"INSERT INTO t VALUES (1, 'from a clock that was ahead', {2**60})")
            self.write("keyed_items", [{"id": 1, "name": "a"}]).end(1 if says else 0, says or "")
        self.assertEqual(self.sql("SELECT name FROM t FINAL"), "a")

    def test_a_deletion_must_not_expire_before_its_row(self):
        self.create("numbers")
        for ttl, says in (("toDate(total)", "its TTL goes by `total`"), ("toDate(block) + INTERVAL 100 YEAR", None)):
            self.sql(
                "CREATE OR REPLACE TABLE groups (block Int64, side Nullable(String), size Int64, total Int64, v UInt64,"
                f" gone UInt8) ENGINE = ReplacingMergeTree(v, gone) ORDER BY (side, block) TTL {ttl}"
                " SETTINGS allow_nullable_key = 1"
            )
            job = self.job("numbers")
            if says:
                job.end(1, says)
        job.until(lambda: self.sql("SELECT count() FROM groups") != "0")
        job.stop()

    def test_the_same_rows_from_another_run_are_not_dropped(self):
        self.create("items")
        for flags in ((), (), KEPT, ("--checkpoints", "other")):
            self.write("items", [{"id": 1}], *flags).end()
        self.assertEqual(self.sql("SELECT count() FROM t"), "4")

    def test_a_column_that_is_altered_under_the_job_is_not_misread(self):
        self.create("items")
        job = self.write("items", [{"id": 1}], *KEPT, follow=True)
        job.until(lambda: self.contents("t"))
        self.sql("ALTER TABLE t MODIFY COLUMN id Float64")
        with (self.folder / "rows.jsonl").open("a") as rows:
            rows.write('{"id": 2}\n')
        job.end(1, "Type of 'id' must be Float64, not Int64")
