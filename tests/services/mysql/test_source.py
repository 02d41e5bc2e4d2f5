"""`fromMysql`: the contract, and what is MySQL's or MariaDB's own."""

import json
import subprocess
import unittest

import capturing
from capturing import KEPT, items
from mysql_server import IS_MARIADB, WithMysql, run

COLUMNS = [
    ("boolean", "bool", "true", True),
    ("bit(1)", "bool", "0", False),
    ("bit(11)", "int", "1025", 1025),
    ("year", "int", "2026", 2026),
    ("tinyint", "int", "-128", -128),
    ("smallint unsigned", "int", "65535", 65535),
    ("mediumint", "int", "-8388608", -8388608),
    ("int(8) zerofill", "int", "4294967295", 2**32 - 1),
    ("bigint", "int", "-9223372036854775808", -(2**63)),
    ("bigint unsigned", "decimal(0)", "18446744073709551615", 2**64 - 1),
    ("float", "float", "16777215", 16777215),
    ("float(7, 2)", "float", "1.1", 1.100000023841858),
    ("double", "float", "0.1e0 + 0.2e0", 0.1 + 0.2),
    ("decimal(30, 0)", "decimal(0)", "-100000000020000000003", -100000000020000000003),
    ("decimal(22, 11)", "decimal(11)", "-0.00000000105", -0.00000000105),
    ("decimal(2, 2)", "float", "0.05", 0.05),
    ("geometry", None, "POINT(1, 2)", None),
    ("char(100)", "string", "'é😀  '", "é😀"),
    ("varchar(5)", "string", "''", ""),
    ("varchar(300) CHARACTER SET latin1", "string", "'€ é Ÿ'", "€ é Ÿ"),
    ("mediumtext", "string", "REPEAT('ab', 40000)", "ab" * 40000),
    ("binary(3)", "bytes", "'a'", "a\0\0"),
    ("blob", "bytes", "X'41ff'", "A\\xff"),
    ("enum('a', 'é,''b') CHARACTER SET latin1", "string", "'é,''b'", "é,'b"),
    ("set('a', 'b', 'c')", "string", "'c,a'", "a,c"),
    ("date", "timestamp", "'2026-02-03'", "2026-02-03T00:00:00Z"),
    ("date", "timestamp", "'0000-00-00'", None),
    ("datetime", "timestamp", "'9999-12-31 23:59:59'", "9999-12-31T23:59:59Z"),
    ("datetime(3)", "timestamp", "'1969-02-03 04:05:06.007'", "1969-02-03T04:05:06.007Z"),
    ("timestamp(6)", "timestamp", "FROM_UNIXTIME(86400.000001)", "1970-01-02T00:00:00.000001Z"),
    ("time", "duration", "'-838:59:59'", -3_020_399_000),
    ("time(1)", "duration", "'-00:00:01.5'", -1500),
    ("time(4)", "duration", "'-00:00:00.0005'", -0.5),
    ("time(6)", "duration", "'01:00:00.000001'", 3_600_000.001),
    ("json", "{ a: list<int> }", """'{"a": [1, 70000]}'""", {"a": [1, 70000]}),
]
if IS_MARIADB:
    COLUMNS += [
        ("uuid", "string", f"'{text}'", text)
        for text in ["123e4567-e89b-12d3-a456-426614174000", "00112233-4455-4677-8899-aabbccddee00"]
    ]

DOUBLES = "0.0, -0.0, 1.5, 1e14, 1e15, 1e16, 1.25e17, 1234567890123456.5, 1e300, "
DOUBLES += "1e-5, 1e-15, 1.5e-15, 1e-16, 1.2345678901234567e-15"
DOCUMENTS = [
    "'null'",
    f"'[{DOUBLES}]'",
    """'{"b": {}, "aa": [[], true, false, null, -1, 40000, -70000, 4000000000, 18446744073709551615]}'""",
    r"""JSON_QUOTE(CONCAT('"\\/é\n\t', CHAR(1 USING utf8mb4), CHAR(127 USING utf8mb4)))""",
    "JSON_OBJECT('long', REPEAT('x', 70000), 'n', -70000, 'list', JSON_ARRAY(REPEAT('y', 70000), 70000))",
    "JSON_ARRAY(-1.50, DATE '2026-01-02', TIME '-10:00:01.5', TIMESTAMP '2026-01-02 03:04:05.5')",
    "JSON_ARRAY(UNHEX(REPEAT('ff', 130)))",
]


class Source(WithMysql, capturing.Contract):
    def set_globally(self, name, value):
        before = run(f"SHOW GLOBAL VARIABLES WHERE Variable_name = '{name}'").partition("|")[2]
        self.addCleanup(run, f"SET GLOBAL {name} = '{before}'")
        run(f"SET GLOBAL {name} = '{value}'")

    def test_types(self):
        self.set_globally("sql_mode", "")
        self.set_globally("time_zone", "+09:00")
        self.assert_reads(COLUMNS)

    @unittest.skipIf(IS_MARIADB, "MariaDB keeps JSON as text")
    def test_json_from_the_log_is_the_text_that_the_server_gives(self):
        self.create("id int PRIMARY KEY, name json, price int")
        self.sql("INSERT INTO items VALUES (-1, '1', 0)")
        job = self.capture()
        job.await_rows(1)
        self.sql("".join(f"INSERT INTO items VALUES ({n}, {text}, 0);" for n, text in enumerate(DOCUMENTS)))
        texts = [change["row"]["name"] for change in job.await_rows(1 + len(DOCUMENTS))]
        self.assertEqual(texts, self.sql("SELECT name FROM items ORDER BY id").split("\n"))
        self.assertEqual(len(json.loads(texts[2])), DOUBLES.count(",") + 1)

    def test_names_are_quoted(self):
        self.create("ID int PRIMARY KEY, name text, price int", "`it's; ``%s``.é`")
        job = self.capture(table='"it\'s; `%s`.é"')
        self.sql("INSERT INTO `it's; ``%s``.é` VALUES (1, 'a', 1)")
        job.await_rows(1)
        subprocess.run(self.client(), input="SET NAMES latin1; TRUNCATE `it's; ``%s``.é`".encode("latin1"), check=True)
        job.end(1, "it was truncated")

    def test_wrong_settings_come_with_their_statements(self):
        self.create_items()
        self.set_globally("binlog_row_image", "MINIMAL")
        self.set_globally("binlog_row_metadata", "MINIMAL")
        job = self.capture()
        job.end(1, "binlog_row_image = 'FULL';")
        self.assertIn("binlog_row_metadata = 'FULL';", job.errors())

    @unittest.skipUnless(IS_MARIADB, "MySQL logs what it applies by default")
    def test_a_replica_that_logs_nothing_is_refused(self):
        self.create_items()
        self.set_globally("read_only", "ON")
        self.capture(retryFor="100ms").end(3, "log-slave-updates")

    def test_each_missing_right_comes_with_its_statement(self):
        self.create_items()
        self.sql(f"CREATE USER {self.database} IDENTIFIED BY 'a@/b'")
        self.addCleanup(run, f"DROP USER {self.database}")
        dsn = f"mysql://{self.database}:a%40%2Fb@{self.dsn.partition('@')[2]}?ssl-mode=disabled"
        for privilege in ["SELECT", "REPLICATION CLIENT"] + ([] if IS_MARIADB else ["LOCK TABLES"]):
            job = self.capture(dsn=dsn)
            job.end(1, f"hint: GRANT {privilege}")
            self.sql(job.errors().rpartition("hint: ")[2])
        self.await_table(self.capture(dsn=dsn))

    def reader(self, limits=""):
        """The address of a user who has just the rights that it takes."""
        user = self.database
        self.sql(
            f"CREATE USER {user} IDENTIFIED BY 'x' {limits}; GRANT SELECT, LOCK TABLES ON {self.database}.* TO {user};"
            f"GRANT REPLICATION CLIENT, REPLICATION SLAVE ON *.* TO {user}"
        )
        self.addCleanup(run, f"DROP USER {user}")
        return f"mysql://{user}:x@{self.dsn.partition('@')[2]}"

    def test_the_character_set_that_the_server_sets_at_login_does_not_apply(self):
        self.create_items()
        self.sql("UPDATE items SET name = '😀'")
        self.set_globally("init_connect", "SET NAMES latin1")
        job = self.capture(dsn=self.reader())
        self.assertEqual([change["row"]["name"] for change in job.await_rows(2)], ["😀", "😀"])

    def test_a_user_with_too_many_connections_waits(self):
        self.create_items()
        self.capture(dsn=self.reader("WITH MAX_USER_CONNECTIONS 1"), retryFor="300ms").end(3, "after trying for 300ms")

    def test_a_row_that_is_larger_than_a_packet(self):
        self.create("id int PRIMARY KEY, name text, price int, a longtext")
        self.sql("INSERT INTO items VALUES (1, 'a', 1, REPEAT('x', 9000000))")
        job = self.capture()
        job.await_rows(1)
        self.sql("UPDATE items SET price = 2")
        self.await_table(job)

    @unittest.skipIf(IS_MARIADB, "MariaDB has no indexes on expressions")
    def test_the_hidden_columns_of_indexes_are_passed_over(self):
        indexes = "INDEX ((price + 1)), INDEX ((CAST(tags AS unsigned ARRAY)))"
        self.create(f"id int PRIMARY KEY, name text, price int, tags json INVISIBLE, {indexes}")
        self.sql(items([1]))
        job = self.capture()
        job.await_rows(1)
        self.sql("UPDATE items SET price = 2, tags = '[1, 2]'")
        self.await_table(job)

    @unittest.skipUnless(IS_MARIADB, "MySQL has no such format")
    def test_an_obsolete_format_of_time_comes_with_its_statement(self):
        self.set_globally("mysql56_temporal_format", "OFF")
        self.create("id int PRIMARY KEY, name text, price int, at datetime")
        job = self.capture()
        job.end(1, "obsolete format")
        self.sql(job.errors().rpartition("hint: ")[2] + items([1]))
        self.await_table(self.capture())

    def test_tls_is_used_or_refused_as_asked(self):
        self.create_items()
        self.capture(dsn=self.dsn + "?ssl-mode=verify_identity").end(3, "SSL")
        job = self.capture(dsn=self.dsn + "?ssl-mode=required")
        if IS_MARIADB:  # Its server has no certificate.
            job.end(3, "TLS")
        else:
            self.await_table(job)

    def test_what_the_log_would_miss_is_refused_at_launch(self):
        columns = "id int PRIMARY KEY, name text, price int"
        self.create("id int PRIMARY KEY", "parents")
        self.create(f"{columns}, FOREIGN KEY (id) REFERENCES parents (id) ON DELETE CASCADE", "deleted")
        self.create(f"{columns}, FOREIGN KEY (price) REFERENCES parents (id) ON DELETE SET NULL", "nulled")
        self.create(f"{columns} AS (id * 2) VIRTUAL", "made")
        self.sql(f"CREATE TABLE plain ({columns}) ENGINE = MyISAM")
        for table, says in (
            ("deleted", "ON DELETE CASCADE"),
            ("nulled", "`price` of nulled is changed by a foreign key"),
            ("made", "is virtual"),
            ("plain", "ENGINE = InnoDB"),
        ):
            self.capture(table=table).end(1, says)

    def test_changes_that_are_not_whole_in_the_log_are_refused(self):
        cases = [
            ("SET binlog_format = STATEMENT; UPDATE items SET price = 0", "binlog_format"),
            ("SET binlog_row_image = MINIMAL; UPDATE items SET price = 0", "binlog_row_image"),
            (f"XA START 'x'; {items([3])} XA END 'x'; XA PREPARE 'x'; XA ROLLBACK 'x'", "an XA transaction"),
            (
                "/* a tool */ ALTER TABLE `items` ADD n int, MODIFY COLUMN price decimal(10, 1)",
                "a column that the job reads",
            ),
            (
                f"CREATE TABLE new LIKE items; RENAME TABLE {self.database}.items TO old, new TO items",
                "renamed or replaced",
            ),
            (
                "ALTER TABLE items PARTITION BY LIST (id) (PARTITION p VALUES IN (1, 2));"
                "ALTER TABLE items REORGANIZE PARTITION p INTO (PARTITION q VALUES IN (1))",
                "rows may have been removed",
            ),
            (
                "CREATE TABLE parents (id int PRIMARY KEY) SELECT id FROM items; ALTER TABLE items ADD n int,"
                " ADD CONSTRAINT f FOREIGN KEY (id) REFERENCES parents (id) ON UPDATE NO ACTION ON DELETE CASCADE",
                "a foreign key whose actions are not logged",
            ),
        ]
        if not IS_MARIADB:
            cases.append(
                (f"SET binlog_transaction_compression = ON; {items(range(3, 99))}", "binlog_transaction_compression")
            )
        for statements, says in cases:
            with self.subTest(statements):
                self.sql("DROP TABLE IF EXISTS items")
                self.create_items()
                job = self.capture()
                job.await_rows(2)
                self.sql(statements)
                self.assertEqual(len(job.end(1, says)), 2)

    def test_so_is_a_generated_column_that_is_worked_out_again(self):
        self.create("id int PRIMARY KEY, name text, cost decimal(9, 2), price decimal(9, 2) AS (cost * 2) STORED")
        self.sql("INSERT INTO items (id, name, cost) VALUES (1, 'a', 1.25)")
        job = self.capture()
        job.await_rows(1)
        self.sql("ALTER TABLE items MODIFY cost decimal(9, 0)")
        job.end(1, "the job reads a generated one")

    def test_ranges_may_be_reorganized(self):
        self.create_items()
        job = self.capture()
        job.await_rows(2)
        self.sql(
            "ALTER TABLE items PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN MAXVALUE);"
            "ALTER TABLE items REORGANIZE PARTITION p INTO"
            f" (PARTITION q VALUES LESS THAN (2), PARTITION r VALUES LESS THAN MAXVALUE); {items([3])}"
        )
        self.await_table(job)

    def test_a_snapshot_waits_for_a_prepared_transaction(self):
        self.create_items()
        self.sql(f"XA START 'x'; {items([3])} XA END 'x'; XA PREPARE 'x'")
        try:
            job = self.capture()
            job.until(
                lambda: job.rows() or "XA RECOVER" in job.errors() or "LOCK TABLES" in self.sql("SHOW PROCESSLIST")
            )
        finally:
            self.sql("XA COMMIT 'x'")
        self.await_table(job)

    def test_statements_about_other_tables_are_borne(self):
        self.create_items()
        job = self.capture()
        job.await_rows(2)
        other = f"{self.database}_other"
        self.sql(
            "CREATE TABLE t (items int, FOREIGN KEY (items) REFERENCES items (id));"
            f"ALTER TABLE t ADD price int, RENAME u; DROP TABLE u; CREATE DATABASE {other};"
            f"CREATE TABLE {other}.items AS SELECT * FROM items; TRUNCATE {other}.items;"
            f"DROP DATABASE {other}; ALTER TABLE items ADD first int FIRST, COMMENT 'x, DROP price'; FLUSH BINARY LOGS;"
            "ALTER TABLE items ADD FOREIGN KEY (first) REFERENCES items (id) ON DELETE SET NULL;"
            f"BEGIN; {items([3])} SAVEPOINT s; {items([4])} ROLLBACK TO s; COMMIT;"
        )
        self.await_table(job)

    def test_a_quiet_table_keeps_up_with_the_log_but_a_purge_is_refused(self):
        def purge():
            newest = self.sql("SHOW BINARY LOGS").splitlines()[-1].partition("|")[0]
            return "\n" not in self.sql(f"PURGE BINARY LOGS TO '{newest}'; SHOW BINARY LOGS")

        self.create_items()
        job = self.capture(*KEPT)
        job.await_rows(2)
        self.sql("FLUSH BINARY LOGS")
        job.until(purge)
        self.await_checkpoint(job, self.newest_checkpoint() + 10)
        earlier = job.stop()
        self.sql(items([3]))
        job = self.capture(*KEPT)
        self.await_table(job, earlier)
        job.stop()
        self.sql(f"{items([4])} FLUSH BINARY LOGS")
        while not purge():
            pass
        self.capture(*KEPT).end(1, "the server has purged")

    def session(self):
        """Returns a function that runs statements in one connection, and waits for them."""
        client = self.start(*self.client(), "--unbuffered")

        def say(statements):
            client.stdin.write(f"{statements} SELECT 1;\n".encode())
            client.stdin.flush()
            self.assertEqual(client.stdout.readline(), b"1\n")

        return say

    def test_a_snapshot_that_must_wait_holds_up_no_writer(self):
        self.create_items()
        slow = self.session()
        slow(f"BEGIN; {items([3])}")
        job = self.capture()
        job.until(lambda: job.rows() or "LOCK TABLES" in self.sql("SHOW PROCESSLIST"))
        self.sql(f"SET lock_wait_timeout = 1; {items([4])}")
        slow("COMMIT;")
        self.await_table(job)
