"""What `fromPostgres` and `fromMysql` must both do. A suite mixes these into a test that has a database of its own."""

import json
import tempfile
from functools import cache
from pathlib import Path

from background import WithJobs, programs, service

# With `drag`, each row takes so long that a snapshot can be caught half way.
DRAG = """param drag: int = 0
fn dragged(id: int) -> bool = !("" in (range(0, drag) |> map(i => sha256("${id + i}"))))
"""
PARAMS = 'param dsn: string\nparam table: string = "items"\nparam retryFor: duration = 1m\n'
ITEM = "{ id: int, name: string, price: decimal(2)? }"
KEPT = ("--checkpoints", "ckpt", "--checkpoint-every", "50ms")
SMALL_CHUNKS = {"DFLOW_CHUNK_BYTES": "64"}


@cache
def pipeline(text):
    path = Path(tempfile.mkdtemp(dir=programs.name)) / "job.dflow"
    path.write_text(text)
    return path


def items(ids):
    return "INSERT INTO items (id, name, price) VALUES " + ", ".join(f"({n}, 'item {n}', {n}.25)" for n in ids) + ";"


class WithCapture(WithJobs):
    """A suite gives the rest."""

    SOURCE: str
    SERVICE: str
    dsn: str

    def sql(self, statements):
        """What they print: a line for each row, with | between its values."""
        raise NotImplementedError

    def create(self, columns, table="items"):
        raise NotImplementedError

    def create_items(self, ids=(1, 2)):
        self.create("id int PRIMARY KEY, name varchar(100), price decimal(10, 2), note text")
        if ids:
            self.sql(items(ids))

    def capture(self, *flags, row=ITEM, **params):
        """A job that prints the table's changes."""
        source = f"source rows: {row} = {self.SOURCE}(dsn, table, retryFor: retryFor)\n"
        text = f"{PARAMS}{DRAG}{source}sink out = rows |> filter(dragged(.id)) |> print()\n"
        return self.start_job(pipeline(text), *flags, **{"dsn": self.dsn, **params})

    def contents(self, changes):
        """Each change must be exact: a row leaves only if it is there, and no id is there twice."""
        rows = {}
        for change in changes:
            row = change["row"]
            if change["op"] == "delete":
                self.assertEqual(rows.pop(row["id"], None), row)
            else:
                self.assertNotIn(row["id"], rows)
                rows[row["id"]] = row
        return rows

    def await_table(self, job, earlier=()):
        lines = (line.split("|") for line in self.sql("SELECT id, name, coalesce(price, -1) FROM items").splitlines())
        wanted = {int(key): (name, float(price)) for key, name, price in lines}

        def found():
            rows = self.contents([*earlier, *job.rows()])
            return {key: (row["name"], -1 if row["price"] is None else row["price"]) for key, row in rows.items()}

        job.until(lambda: found() == wanted)

    def assert_gives_up(self, statements, says):
        """The job ends at them, and does again when it is started again."""
        self.create_items()
        job = self.capture(*KEPT)
        job.await_rows(2)
        self.await_checkpoint(job, self.newest_checkpoint() + 2)
        self.sql(statements)
        self.assertEqual(len(job.end(1, says)), 2)
        self.assertEqual(self.capture(*KEPT).end(1), [])

    def assert_reads(self, columns):
        """For each of a column's SQL type, its field's type, a literal and its value, from the snapshot and the log."""
        self.create("id int PRIMARY KEY, " + ", ".join(f"c{n} {column[0]} NULL" for n, column in enumerate(columns)))
        insert = "INSERT INTO items VALUES ({id}, {values}); INSERT INTO items (id) VALUES ({id} + 1);"
        values = ", ".join(column[2] for column in columns)
        self.sql(insert.format(id=1, values=values))
        read = [(n, column) for n, column in enumerate(columns) if column[1]]
        job = self.capture(row="{ id: int, " + ", ".join(f"c{n}: {column[1]}?" for n, column in read) + " }")
        job.await_rows(2)
        self.sql(insert.format(id=3, values=values) + "UPDATE items SET id = id + 10; DELETE FROM items;")
        changes = job.await_rows(16)
        self.assertEqual(self.contents(changes), {})
        for full, empty in (changes[0:2], changes[2:4]):
            for n, column in read:
                self.assertEqual(full["row"][f"c{n}"], column[3], column)
                self.assertIsNone(empty["row"][f"c{n}"], column)


class Contract(WithCapture):
    CASELESS_TEXT: str  # A type in whose order "a" comes before "B".

    def test_the_snapshot_and_then_each_change(self):
        self.create_items()
        self.create("id int PRIMARY KEY", "other")
        job = self.capture()
        job.await_rows(2)
        self.sql(
            f"BEGIN; {items([9])} ROLLBACK; INSERT INTO other VALUES (1); TRUNCATE other; UPDATE items SET note = 'a';"
            f"{items([3])} UPDATE items SET price = NULL WHERE id = 1; UPDATE items SET id = 5 WHERE id = 2;"
            "DELETE FROM items WHERE id = 3;"
        )
        self.assertEqual(
            [(change["op"], change["row"]["id"], change["row"]["price"]) for change in job.await_rows(8)],
            [("insert", 1, 1.25), ("insert", 2, 2.25), ("insert", 3, 3.25), ("delete", 1, 1.25), ("insert", 1, None)]
            + [("delete", 2, 2.25), ("insert", 5, 2.25), ("delete", 3, 3.25)],
        )

    def test_it_goes_on_from_a_checkpoint(self):
        self.create_items(())
        job = self.capture(*KEPT)
        self.sql(items([1, 2]))
        job.await_rows(2)
        earlier = job.stop()
        self.sql(f"{items([3])} DELETE FROM items WHERE id = 1;")
        job = self.capture(*KEPT, "--parallelism", "3")
        self.await_table(job, earlier)
        self.assertEqual(len(job.stop()), 2)
        password = self.dsn.split(":")[2].partition("@")[0].encode()
        for path in (self.folder / "ckpt").glob("*/*"):
            self.assertNotIn(password, path.read_bytes())

    def resume_snapshot(self, changes):
        earlier: list = []
        for statements in changes:
            job = self.capture(*KEPT, environment=SMALL_CHUNKS, drag=15_000)
            enough = len(self.contents(earlier)) + 20
            job.until(lambda job=job, enough=enough: len(self.contents(earlier + job.rows())) >= enough)
            earlier.extend(job.stop())
            self.assertLess(len(self.contents(earlier)), 1500)
            self.sql(statements)
        self.await_table(self.capture(*KEPT), earlier)

    def test_a_snapshot_goes_on_after_changes_on_both_sides_of_where_it_stopped(self):
        self.create_items(range(-1000, 1000))
        self.resume_snapshot(
            [
                "UPDATE items SET price = price + 1 WHERE id % 5 = 0; DELETE FROM items WHERE id IN (-999, 900);",
                "UPDATE items SET id = 5000 WHERE id = -998; UPDATE items SET id = -5000 WHERE id = 998;"
                + items([-999]),
            ]
        )

    def test_the_same_with_a_key_that_only_the_server_can_order(self):
        self.create(f"id int, name {self.CASELESS_TEXT}, price decimal(10, 2), PRIMARY KEY (name, id)")
        names = ["a", "B", "c''", "é", "Z"]
        self.sql("INSERT INTO items VALUES " + ", ".join(f"({n}, '{names[min(n // 15, 4)]}', 0)" for n in range(2000)))
        self.resume_snapshot(
            ["UPDATE items SET price = 1 WHERE id < 200;", "UPDATE items SET name = 'A' WHERE id IN (20, 50, 1990);"]
        )

    def test_a_large_transaction_goes_on_where_it_was_cut(self):
        self.create_items([0])
        job = self.capture(*KEPT, environment=SMALL_CHUNKS, drag=4000)
        job.await_rows(1)
        self.sql(items(range(1, 5000)))
        job.await_rows(2)
        earlier = job.stop()
        self.assertLess(len(earlier), 5000)
        self.await_table(self.capture(*KEPT), earlier)

    def test_a_lookup_waits_for_the_whole_snapshot(self):
        self.create_items(range(3000))
        text = f"""{PARAMS}source rows: {ITEM} = {self.SOURCE}(dsn, table)
source wanted: int = fromList([2999])
sink out = wanted |> map({{ id: it }}) |> lookup(rows |> keyBy(.id), on: .id) |> print()
"""
        job = self.start_job(pipeline(text), dsn=self.dsn)
        self.assertIn("item 2999", json.dumps(job.await_rows(1)))

    def test_columns_that_are_not_read_may_come_and_go(self):
        self.create_items()
        job = self.capture()
        job.await_rows(2)
        self.sql(
            f"ALTER TABLE items ADD COLUMN added int DEFAULT 7; {items([3])} ALTER TABLE items DROP COLUMN note;"
            "CREATE INDEX by_name ON items (name); UPDATE items SET price = 0;"
        )
        self.await_table(job)

    def test_a_truncation_is_refused(self):
        self.assert_gives_up(f"TRUNCATE TABLE items; {items([3])}", "it was truncated")

    def test_a_dropped_column_is_refused(self):
        self.assert_gives_up("ALTER TABLE items DROP COLUMN price; DELETE FROM items;", "column")

    def test_a_dropped_table_is_refused(self):
        self.assert_gives_up("DROP TABLE items", "it was dropped")

    def test_another_table_is_refused_for_a_checkpoint(self):
        self.create_items()
        self.create("id int PRIMARY KEY, name varchar(100), price decimal(10, 2)", "other")
        job = self.capture(*KEPT)
        job.await_rows(2)
        job.stop()
        self.capture(*KEPT, table="other").end(1, "the rows so far came from")

    def test_faults_in_the_table_are_found_at_launch(self):
        self.capture().end(1, "there is no table")
        for number, (columns, says) in enumerate(
            [
                ("id int PRIMARY KEY, title text", "has no column `name`\n  hint: its columns are `id`, `title`"),
                ("id int PRIMARY KEY, name text, price decimal(9, 4)", "hint: declare it as `price: decimal(4)?`"),
                ("id int, name text, price decimal(9, 2)", "has no primary key"),
            ]
        ):
            self.create(columns, f"t{number}")
            self.capture(*KEPT, table=f"t{number}").end(1, says)
        self.assertEqual(self.newest_checkpoint(), 0)

    def test_a_value_that_does_not_fit_names_its_row(self):
        self.create_items()
        self.sql("UPDATE items SET name = NULL WHERE id = 2")
        self.capture().end(1, 'the row whose `id` is "2": field `name`: found NULL')

    def test_a_wrong_login_is_refused_without_showing_the_password(self):
        start, _, rest = self.dsn.partition("dflow:")
        for password, status in (("hunter2", 3), ("hunter2/x", 2)):
            job = self.capture(dsn=f"{start}dflow:{password}@{rest.partition('@')[2]}")
            job.end(status)
            self.assertNotIn("hunter2", job.errors())


class Outages(WithCapture):
    def test_a_short_outage_is_borne_and_a_long_one_loses_nothing(self):
        self.create_items(range(20_000))
        self.addCleanup(service, "revive", self.SERVICE)
        patient = self.capture(*KEPT, environment=SMALL_CHUNKS, drag=50)
        hasty_flags = ("--checkpoints", "hasty", "--checkpoint-every", "50ms")
        hasty = self.capture(*hasty_flags, retryFor="300ms")
        hasty.await_rows(20_000)
        self.await_checkpoint(hasty, self.newest_checkpoint("hasty") + 2, "hasty")
        patient.await_rows(1)
        service("kill", self.SERVICE)
        earlier = hasty.end(3, "after trying for 300ms")
        service("revive", self.SERVICE)
        self.sql(f"UPDATE items SET price = 0 WHERE id % 100 = 0; {items([-1])}")
        self.await_table(patient)
        self.await_table(self.capture(*hasty_flags), earlier)
