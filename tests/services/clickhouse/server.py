"""A test with the server of `scripts/services up clickhouse`, and a database of its own."""

import base64
import urllib.error
import urllib.parse
import urllib.request
import uuid

from background import PATIENCE_SECONDS, WithJobs, rows_of, variables_of

SERVER_URL = variables_of("clickhouse")["CLICKHOUSE_URL"]
LOGIN, _, PLACE = SERVER_URL.removeprefix("http://").partition("@")


def ask(sql, database="default"):
    request = urllib.request.Request(
        f"http://{PLACE}/?database={database}&output_format_json_quote_64bit_integers=0",
        sql.encode(),
        {"Authorization": f"Basic {base64.b64encode(LOGIN.encode()).decode()}"},
    )
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request, None, PATIENCE_SECONDS
        ) as reply:
            return reply.read().decode().removesuffix("\n")
    except urllib.error.HTTPError as error:
        raise AssertionError(error.read().decode()) from None


class WithClickHouse(WithJobs):
    SINK, SERVICE = "toClickHouse", "clickhouse"

    def setUp(self):
        super().setUp()
        self.database = self.new_database_name()
        self.address = f"{SERVER_URL}/?database={self.database}"
        ask(f"CREATE DATABASE {self.database}")
        self.addCleanup(ask, f"DROP DATABASE {self.database} SYNC")

    def new_database_name(self):
        return f"test_{uuid.uuid4().hex[:12]}"

    def sql(self, statement):
        return ask(statement, self.database)

    def select(self, query):
        """Its rows, as dictionaries."""
        return rows_of(self.sql(f"{query} FORMAT JSONEachRow"))

    def quoted(self, name):
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"

    def contents(self, table):
        is_replacing = "Replacing" in self.sql(f"SHOW CREATE TABLE {table}")
        return self.select(f"SELECT * EXCEPT (_version, _deleted) FROM {table} {'FINAL' * is_replacing}")
