"""`fromPostgres`: the contract, and what is PostgreSQL's own."""

import capturing
from captured import WithSource
from capturing import KEPT, SMALL_CHUNKS, items

LONG = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 500) n)"
COLUMNS = [
    ("boolean", "bool", "true", True),
    ("bigint", "int", "-9223372036854775808", -(2**63)),
    ("numeric(5, 0)", "int", "12", 12),
    ("real", "float", "1.1", 1.1),
    ("double precision", "float", "0.1::float8 + 0.2", 0.1 + 0.2),
    ("numeric", "decimal(3)", "-1.5", -1.5),
    ("text", "string", r"E'a\tb\n\\N \r\b é'", "a\tb\n\\N \r\b é"),
    ("text", "string", r"'\N'", "\\N"),
    ("text", "string", "''", ""),
    ("char(3)", "string", "'a'", "a  "),
    ("bytea", "bytes", r"'\x41ff'", "A\\xff"),
    ("uuid", "string", "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
    ("date", "timestamp", "'2026-02-03'", "2026-02-03T00:00:00Z"),
    ("timestamp", "timestamp", "'1969-02-03 04:05:06.000007'", "1969-02-03T04:05:06.000007Z"),
    ("timestamptz", "timestamp", "'2026-02-03 04:05:06+02'", "2026-02-03T02:05:06Z"),
    ("time", "duration", "'01:00:00.5'", 3_600_500),
    ("interval", "duration", "'-2 days +1 hour'", -47 * 3_600_000),
    ("interval", "duration", "'1 day'", 86_400_000),
    ("jsonb", "json", """'{"a": [1, null]}'""", {"a": [1, None]}),
    ("json", "{ a: int }", """'{"a": 1, "b": 2}'""", {"a": 1}),
    ("int[]", "list<int?>", "'{1,NULL}'", [1, None]),
    ("text[]", "list<string>", r"""ARRAY['a "b"\', 'NULL', '', 'c']""", ['a "b"\\', "NULL", "", "c"]),
    ("text[]", "list<string>", "'{}'", []),
    ("mood", "string", "'glad'", "glad"),
    ("cents", "decimal(2)", "1.25", 1.25),
]


class Source(WithSource, capturing.Contract):
    def version(self):
        return int(self.sql("SHOW server_version_num")) // 10_000

    def test_types(self):
        self.sql(
            "CREATE TYPE mood AS ENUM ('glad'); CREATE DOMAIN cents AS numeric(9, 2);"
            f"ALTER DATABASE {self.database} SET DateStyle = German;"
            f"ALTER DATABASE {self.database} SET TimeZone = 'Asia/Tokyo'"
        )
        self.assert_reads(COLUMNS)

    def test_a_long_value_that_an_update_leaves_alone(self):
        self.create("id int PRIMARY KEY, name text, price decimal(10, 2)")
        self.sql(f"INSERT INTO items VALUES (1, {LONG}, 1)")
        job = self.capture()
        job.await_rows(1)
        self.sql("UPDATE items SET price = 2")
        self.await_table(job)

    def test_a_snapshot_goes_on_by_a_key_whose_operators_are_not_in_the_search_path(self):
        self.sql("CREATE SCHEMA hidden; CREATE EXTENSION citext SCHEMA hidden")
        self.create("id int, name hidden.citext PRIMARY KEY, price int")
        self.sql("INSERT INTO items SELECT n, (ARRAY['a', 'B'])[n % 2 + 1] || n, 0 FROM generate_series(1, 2000) n")
        self.resume_snapshot(["UPDATE items SET price = 1 WHERE id % 10 = 0"])

    def test_and_by_one_of_a_composite_type(self):
        self.sql("CREATE TYPE pair AS (a int, b int)")
        self.create("id int, name text, price int, place pair PRIMARY KEY")
        self.sql("INSERT INTO items SELECT n, 'a', 0, (n % 7, n)::pair FROM generate_series(1, 2000) n")
        self.resume_snapshot(["UPDATE items SET price = 1 WHERE id % 10 = 0"])

    def test_a_row_that_is_older_than_a_column_leaves_with_its_default(self):
        self.create("id int PRIMARY KEY, name text")
        self.sql("INSERT INTO items VALUES (1, 'a'); ALTER TABLE items ADD price int DEFAULT 7")
        if int(self.sql("SHOW server_version_num")) in (*range(150000, 150006), 160000, 160001):
            self.capture().end(1, "VACUUM FULL")
            self.sql("VACUUM FULL items")
        job = self.capture()
        job.await_rows(1)
        self.sql("UPDATE items SET price = 8")
        self.await_table(job)

    def test_the_timeouts_of_the_database_do_not_apply(self):
        self.create_items(range(2000))
        self.sql(
            f"SELECT format('ALTER DATABASE {self.database} SET %s = 200', name) FROM pg_settings"
            " WHERE name IN ('transaction_timeout', 'idle_session_timeout', 'wal_sender_timeout') \\gexec\n"
        )
        job = self.capture(environment=SMALL_CHUNKS, drag=1000)
        job.await_rows(2000)
        self.sql(items([-1]))
        self.await_table(job)

    def test_a_wait_for_an_open_transaction_is_explained(self):
        self.create_items()
        writer = self.start(*self.client())
        writer.stdin.write(f"BEGIN; {items([3])}\n\\echo begun\n".encode())
        writer.stdin.flush()
        self.assertEqual(writer.stdout.readline(), b"begun\n")
        job = self.capture()
        job.until(lambda: "until the transactions that are open there have ended" in job.errors())
        writer.communicate(b"COMMIT;\n")
        self.await_table(job)

    def test_a_server_that_is_full_is_waited_for(self):
        self.create_items()
        user = self.database
        self.sql(f"CREATE ROLE {user} LOGIN PASSWORD 'x' CONNECTION LIMIT 0")
        self.addCleanup(self.sql, f"DROP ROLE {user}")
        job = self.capture(dsn=f"postgresql://{user}:x@{self.dsn.partition('@')[2]}", retryFor="300ms")
        job.end(3, "after trying for 300ms")
        self.assertIn("too many connections", job.errors())

    def test_names_are_quoted(self):
        self.sql('CREATE SCHEMA "A b"')
        self.create("id int PRIMARY KEY, name text, price int", '"A b"."it\'s; ""%s"""')
        job = self.capture(table='A b."it\'s; ""%s"""')
        self.sql('INSERT INTO "A b"."it\'s; ""%s""" VALUES (1, \'a\', 1)')
        job.await_rows(1)

    def test_a_table_is_not_published_until_that_cannot_fail_its_updates(self):
        self.sql("CREATE TABLE items (id int, name text, price int); INSERT INTO items VALUES (1, 'a', 1)")
        self.capture().end(1, "hint: ALTER TABLE public.items REPLICA IDENTITY FULL;")
        self.assertEqual(self.sql("UPDATE items SET id = 2; SELECT count(*) FROM pg_publication"), "0")

    def test_nor_is_advice_given_that_would_fail_them(self):
        if self.version() < 15:
            self.skipTest("a publication has had a list of columns since PostgreSQL 15")
        self.sql("CREATE TABLE items (id int PRIMARY KEY, name text); CREATE PUBLICATION theirs FOR TABLE items (id)")
        job = self.capture()
        job.end(1, "the publication theirs leaves out columns")
        self.assertNotIn("ALTER TABLE", job.errors())

    def test_a_table_with_a_stored_column_can_still_be_updated(self):
        self.create("id int PRIMARY KEY, name text, price int, twice int GENERATED ALWAYS AS (id * 2) STORED")
        self.sql(items([1]))
        job = self.capture()
        job.await_rows(1)
        self.sql("UPDATE items SET price = 2")
        self.await_table(job)

    def test_one_with_a_virtual_column_is_not_published(self):
        if self.version() < 18:
            self.skipTest("virtual columns came with PostgreSQL 18")
        self.create("id int PRIMARY KEY, name text, price int, twice int GENERATED ALWAYS AS (id * 2) VIRTUAL")
        self.capture().end(1, "has the virtual column `twice`")
        self.sql(f"{items([1])} UPDATE items SET price = 2; ALTER TABLE items DROP twice")
        self.await_table(self.capture())

    def test_each_missing_right_comes_with_its_statement(self):
        self.create_items()
        user = self.database
        self.sql(f"CREATE ROLE {user} LOGIN PASSWORD 'x'; ALTER TABLE items ENABLE ROW LEVEL SECURITY")
        self.addCleanup(self.sql, f"DROP OWNED BY {user}; DROP ROLE {user}")
        dsn = f"postgresql://{user}:x@{self.dsn.partition('@')[2]}"
        for word in ("REPLICATION", "GRANT SELECT", "BYPASSRLS", "CREATE PUBLICATION"):
            job = self.capture(dsn=dsn)
            job.end(1, word)
            self.sql(job.errors().rpartition(": ")[2])
        self.await_table(self.capture(dsn=dsn))

    def test_what_the_log_would_miss_is_refused_at_launch(self):
        columns = "id int PRIMARY KEY, name text, price int"
        self.create(f"{columns} GENERATED ALWAYS AS (id * 2) STORED", "made")
        self.sql(f"CREATE UNLOGGED TABLE quick ({columns}); CREATE TABLE parts ({columns}) PARTITION BY HASH (id)")
        for table, says in (("made", "is generated"), ("quick", "SET LOGGED"), ("parts", "has partitions")):
            self.capture(table=table).end(1, says)

    def test_a_changed_type_is_refused(self):
        self.assert_gives_up(
            "ALTER TABLE items ALTER price TYPE numeric(10, 1); DELETE FROM items", "`price` has changed"
        )

    def test_rewritten_values_are_refused(self):
        statements = "ALTER TABLE items ALTER price TYPE numeric(10, 2) USING price * 2; DELETE FROM items"
        self.assert_gives_up(statements, "its rows were rewritten")

    def test_a_rewrite_that_keeps_the_values_is_borne(self):
        self.create_items()
        job = self.capture()
        job.await_rows(2)
        self.sql("VACUUM FULL items; UPDATE items SET price = 0")
        self.await_table(job)

    def test_a_change_without_its_old_row_is_refused(self):
        statements = "BEGIN; ALTER TABLE items REPLICA IDENTITY DEFAULT; DELETE FROM items;"
        self.assert_gives_up(statements + "ALTER TABLE items REPLICA IDENTITY FULL; COMMIT", "REPLICA IDENTITY FULL")

    def test_a_gap_in_the_publication_is_refused(self):
        alter = "SELECT format('ALTER PUBLICATION %I {} TABLE items', pubname) FROM pg_publication \\gexec\n"
        statements = f"BEGIN; {alter.format('DROP')} {items([3])} {alter.format('ADD')} COMMIT; {items([4])}"
        self.assert_gives_up(statements, "published as")

    def test_so_is_a_time_in_which_it_left_out_deletions(self):
        alter = "SELECT format('ALTER PUBLICATION %I SET (publish = ''{}'')', pubname) FROM pg_publication \\gexec\n"
        everything = alter.format("insert, update, delete, truncate")
        statements = f"BEGIN; {alter.format('insert')} DELETE FROM items; {everything} COMMIT; {items([4])}"
        self.assert_gives_up(statements, "published as")

    def test_a_slot_that_the_server_has_given_up_is_refused(self):
        if self.version() < 13:
            self.skipTest("a server has given up slots since PostgreSQL 13")
        self.create_items()
        job = self.capture(*KEPT)
        job.await_rows(2)
        job.stop()
        self.addCleanup(self.sql, "ALTER SYSTEM RESET max_slot_wal_keep_size; SELECT pg_reload_conf()")
        self.sql("ALTER SYSTEM SET max_slot_wal_keep_size = 0; SELECT pg_reload_conf()")
        while not self.slots(condition="wal_status = 'lost'"):
            self.sql("UPDATE items SET price = 0; SELECT pg_switch_wal(); CHECKPOINT")
        self.capture(*KEPT).end(1, "max_slot_wal_keep_size")

    def test_the_slot_follows_the_checkpoints_even_if_the_table_is_quiet(self):
        self.create_items()
        job = self.capture(*KEPT)
        job.await_rows(2)
        job.stop()
        self.copy_checkpoints("old")
        job = self.capture(*KEPT)
        place = self.sql("CREATE TABLE other AS SELECT 1; SELECT pg_current_wal_lsn()")
        job.until(lambda: self.slots(condition=f"confirmed_flush_lsn >= '{place}'"))
        job.stop()
        self.capture("--checkpoints", "old").end(1, "has moved past this checkpoint")
        self.await_idle_slots()
        self.assertEqual(len(self.slots("pg_drop_replication_slot(slot_name), 1")), 1)
        self.capture(*KEPT).end(1, "is gone")

    def test_a_job_without_checkpoints_leaves_no_slot_and_cannot_reconnect(self):
        self.create_items()
        job = self.capture()
        job.await_rows(2)
        self.sql(items([3]))
        job.await_rows(3)
        self.await_idle_slots()
        job.end(3, "a job with checkpoints keeps its place")
        self.assertEqual(self.slots(), [])
