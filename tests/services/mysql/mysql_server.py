"""A test with the server of `scripts/services up mysql`, and a database of its own. MariaDB's client writes it."""

import subprocess
import uuid

from background import PATIENCE_SECONDS, variables_of
from capturing import WithCapture

SERVER = variables_of("mysql")
IS_MARIADB = SERVER["MYSQL_FLAVOR"] == "mariadb"
CLIENT = ["env", *(f"{name}={value}" for name, value in SERVER.items()), "mariadb", "--no-defaults", "--user=dflow"]
CLIENT += ["--batch", "--raw", "--skip-column-names", "--comments", "--default-character-set=utf8mb4"]


def run(statements, *database):
    done = subprocess.run(
        [*CLIENT, *database],
        input=statements,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE_SECONDS,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.removesuffix("\n").replace("\t", "|")


class WithMysql(WithCapture):
    SOURCE = "fromMysql"
    SERVICE = "mysql"
    CASELESS_TEXT = "varchar(20) CHARACTER SET latin1"

    def setUp(self):
        super().setUp()
        self.database = f"test_{uuid.uuid4().hex[:12]}"
        self.dsn = SERVER["MYSQL_DSN"] + self.database
        run(f"CREATE DATABASE {self.database}")
        self.addCleanup(run, f"DROP DATABASE IF EXISTS {self.database}")

    def sql(self, statements):
        return run(statements, self.database)

    def create(self, columns, table="items"):
        self.sql(f"CREATE TABLE {table} ({columns})")

    def client(self):
        return [*CLIENT, self.database]
