"""Values, tables and logins of `toPostgres`."""

import sinks
from server import SERVER_DSN, psql
from sinking import IntoPostgres
from sinks import EVERY_TYPE, KEPT


class Writing(sinks.Writing, IntoPostgres):
    def test_every_type_in_the_table_that_it_asks_for(self):
        self.create("every_type")
        self.write("every_type", EVERY_TYPE).end()
        self.sql("ALTER TABLE t ALTER price TYPE text")
        self.assertEqual(
            self.select("SELECT * FROM t ORDER BY id DESC"),
            [
                {
                    **EVERY_TYPE[0],
                    "raw": "\\xff0061",
                    "at": "2026-01-02T03:04:05.678901+00:00",
                    "took": "25:01:01.000001",
                },
                {**EVERY_TYPE[1], "raw": "\\x", "at": "1969-12-31T23:59:59.999999+00:00", "took": "-00:00:00.000001"},
            ],
        )

    def test_times_go_by_utc_and_reach_past_four_digits(self):
        self.create("every_type")
        self.sql(f"ALTER TABLE t ALTER at TYPE timestamp; ALTER DATABASE {self.database} SET timezone = 'Asia/Tokyo'")
        for at, later in (("0000-12-31T23:59:59.5Z", "0s"), ("2026-01-01", "0s"), ("9999-12-31", "1d")):
            self.write("every_type", [{**EVERY_TYPE[1], "at": at}], later=later).end()
        self.assertEqual(
            self.sql("SELECT at FROM t ORDER BY at").splitlines(),
            ["0001-12-31 23:59:59.5 BC", "2026-01-01 00:00:00", "10000-01-01 00:00:00"],
        )

    def test_a_table_of_ones_own(self):
        self.sql(
            """CREATE SCHEMA "a.b"; CREATE DOMAIN small AS smallint;
            CREATE TABLE "a.b".items (serial int GENERATED ALWAYS AS IDENTITY, "NAME" uuid, id small, at date NOT NULL
              DEFAULT '2026-01-01', UNIQUE (id) INCLUDE (at))"""
        )
        name = "123e4567-e89b-12d3-a456-426614174000"
        self.write("keyed_items", [{"id": -32768, "name": name}], *KEPT, table='"a.b".Items').end()
        self.assertEqual(self.sql('TABLE "a.b".items'), f"1|{name}|-32768|2026-01-01")
        self.assertEqual(self.sql('SELECT sink, parcel FROM "a.b".dflow_progress'), "out|1")

    def test_tables_that_do_not_fit_come_with_their_remedies(self):
        self.sql("CREATE TABLE t (id boolean, name text, other int NOT NULL); CREATE VIEW v AS SELECT 1")
        self.mend(self.write("keyed_items", []), "its column `id` is of type boolean, which cannot hold the type `int`")
        self.mend(self.write("keyed_items", []), "its column `other` needs a value")
        self.mend(self.write("keyed_items", []), "it has no primary key or unique index")
        self.write("keyed_items", [{"id": 1}]).end()
        self.write("items", [], table="v").end(1, "it is a view")

    def test_exactly_once_needs_a_table_that_outlasts_a_crash(self):
        self.sql("CREATE UNLOGGED TABLE t (id int, name text)")
        self.write("items", [{"id": 1}]).end()
        self.mend(self.write("items", [{"id": 2}], *KEPT), "it is unlogged")
        self.write("items", [{"id": 2}], *KEPT).end()
        self.assertEqual(self.sql("TABLE t"), "1|\n2|")

    def test_and_one_that_commits_with_the_marker(self):
        self.sql("CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w")
        self.sql("CREATE FOREIGN TABLE t (id int, name text) SERVER s")
        self.write("items", [], *KEPT).end(1, "it is foreign")

    def test_a_decimal_is_not_rounded(self):
        self.create("every_type")
        self.sql("ALTER TABLE t ALTER price TYPE numeric(38, 1)")
        self.write("every_type", []).end(1, "numeric(38,1), which cannot hold the type `decimal(2)`")

    def test_a_value_that_cannot_be_held_stops_the_job_before_its_checkpoint(self):
        self.sql("CREATE TABLE t (id int, name text NOT NULL)")
        for row, says in (
            ({"id": 2**31, "name": ""}, "`id`, of type integer, cannot hold 2147483648"),
            ({"id": 1, "name": "a\0b"}, 'cannot hold "a\\u0000b"'),
            ({"id": 1}, "cannot hold null"),
        ):
            self.write("items", [row], "--checkpoints", "ckpt").end(1, says)
        self.write("items", [{"id": 1, "name": "a"}], "--checkpoints", "ckpt").end()
        self.assertEqual(self.sql("TABLE t"), "1|a")

    def test_rows_that_the_server_refuses_wait_in_the_checkpoint_for_the_table_that_they_were_meant_for(self):
        self.sql("CREATE TABLE t (id int CONSTRAINT positive CHECK (id > 0), name text); CREATE TABLE u (LIKE t)")
        job = self.write("items", [{"id": 1}, {"id": -1}], *KEPT, follow=True)
        job.end(1, 'violates check constraint "positive" (Failing row contains (-1, null).)')
        self.assertIn("--drop-state 'out:sink'", job.errors())
        self.sql("ALTER TABLE t DROP CONSTRAINT positive")
        job = self.job("items", *KEPT, follow=True, table="u")
        job.until(lambda: self.contents("t"))
        job.stop()
        self.assertEqual((self.sql("TABLE t"), self.sql("TABLE u")), ("1|\n-1|", ""))

    def test_missing_rights_come_with_their_remedies(self):
        user = f"{self.database}_user"
        self.sql(f"CREATE USER {user} PASSWORD 'word'; CREATE TABLE t (id int PRIMARY KEY, name text)")
        self.addCleanup(psql, SERVER_DSN, f"DROP USER {user}")
        self.addCleanup(self.sql, f"DROP OWNED BY {user}")
        address = f"postgresql://{user}:word@{self.dsn.partition('@')[2]}"
        self.mend(self.write("keyed_items", [], address=address), "GRANT SELECT, INSERT, UPDATE ON", status=3)
        self.sql(f"REVOKE TEMPORARY ON DATABASE {self.database} FROM public; ALTER TABLE t ENABLE ROW LEVEL SECURITY")
        self.mend(self.write("keyed_items", [], address=address), "GRANT TEMPORARY", status=3)
        self.mend(self.write("items", [], address=address), "BYPASSRLS", status=3)
        self.mend(self.write("keyed_items", [], *KEPT, address=address), "cannot create the table for the marker", 3)
        self.sql(f"GRANT SELECT, INSERT, UPDATE ON dflow_progress TO {user}")
        self.write("keyed_items", [{"id": 1}], *KEPT, address=address).end()
        self.assertEqual(self.sql("TABLE t"), "1|")

    def test_a_dsn_that_cannot_be_read_is_not_shown(self):
        place = self.dsn.partition("@")[2]
        for login in ("a:b%secret", "a:b@secret", "a:b/secret", "a:b/secret=", "a:b@secret="):
            job = self.write("items", [], address=f"postgresql://{login}@{place}")
            job.end(2, "`dsn` is not a connection string")
            self.assertNotIn("secret", job.errors())
