"""A test with the server of `scripts/services up postgres`, and a database of its own. psql reads and writes it."""

import json
import subprocess
import uuid

from background import PATIENCE_SECONDS, WithJobs, variables_of

SERVER_DSN = variables_of("postgres")["POSTGRES_DSN"]


def psql(dsn, sql):
    """Runs statements, and returns what they print: a line for each row, with | between its values."""
    command = ["psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1", dsn]
    done = subprocess.run(command, input=sql, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.removesuffix("\n")


class WithPostgres(WithJobs):
    def setUp(self):
        super().setUp()
        self.database = f"test_{uuid.uuid4().hex[:12]}"
        self.dsn = f"{SERVER_DSN.rpartition('/')[0]}/{self.database}"
        psql(SERVER_DSN, f"CREATE DATABASE {self.database}")
        self.addCleanup(psql, SERVER_DSN, f"DROP DATABASE {self.database} WITH (FORCE)")

    def sql(self, statements):
        return psql(self.dsn, statements)

    def select(self, query):
        """Its rows, as dictionaries."""
        return json.loads(self.sql(f"SELECT coalesce(json_agg(found), '[]') FROM ({query}) found"))
