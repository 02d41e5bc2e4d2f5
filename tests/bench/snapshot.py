"""The memory and time of a snapshot, for a table and for one ten times its size, beside the database's own client.

It takes `scripts/services up postgres`, or `mysql`."""

import os
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

from measuring import ROOT, Cost, build, cpu_seconds_so_far, parser_for, peak_megabytes_so_far

PIPELINE = """param dsn: string
param rows: int
job { checkpoints: "checkpoints/", checkpointEvery: 1s }
source orders: { id: int, customer: string, total: decimal(2), placed: timestamp } = SOURCE(dsn, "orders")
sink all = orders |> discard()
sink last = orders |> filter(.id == rows - 1) |> print()
"""
TABLE = "CREATE TABLE orders (id bigint PRIMARY KEY, customer varchar(40), total decimal(10, 2), placed timestamp);"
ROW = "n, concat('customer ', n % 100000), n % 10000 / 100.0, timestamp '2026-01-01 00:00:00'"
SELECT = "SELECT * FROM orders ORDER BY id"


class Database:
    def __init__(self, service):
        lines = subprocess.check_output([ROOT / "scripts/services", "env", service], text=True).splitlines()
        self.variables = dict(line.removeprefix("export ").split("=", 1) for line in lines)
        self.name = f"bench_{uuid.uuid4().hex[:12]}"

    def run(self, *command):
        subprocess.run(command, env={**os.environ, **self.variables}, stdout=subprocess.DEVNULL, check=True)


class Postgres(Database):
    source = "fromPostgres"

    def dsn(self):
        return f"{self.variables['POSTGRES_DSN'].rpartition('/')[0]}/{self.name}"

    def create(self):
        self.run("psql", "-Xq", self.variables["POSTGRES_DSN"], "-c", f"CREATE DATABASE {self.name}")
        self.run("psql", "-Xq", self.dsn(), "-c", f"{TABLE} ALTER TABLE orders REPLICA IDENTITY FULL")

    def fill(self, start, end):
        slots = (
            "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"
        )
        self.run("psql", "-Xq", self.dsn(), "-c", slots)
        self.run(
            "psql",
            "-Xq",
            self.dsn(),
            "-c",
            f"INSERT INTO orders SELECT {ROW} FROM generate_series({start}, {end - 1}) n",
        )
        self.run("psql", "-Xq", self.dsn(), "-c", "VACUUM ANALYZE orders")

    def dump(self):
        self.run("psql", "-Xq", self.dsn(), "-c", f"COPY ({SELECT}) TO STDOUT")

    def drop(self):
        self.run("psql", "-Xq", self.variables["POSTGRES_DSN"], "-c", f"DROP DATABASE {self.name} WITH (FORCE)")


class Mysql(Database):
    source = "fromMysql"

    def dsn(self):
        return self.variables["MYSQL_DSN"] + self.name

    def sql(self, statements):
        self.run("mariadb", "--no-defaults", "--user=dflow", "--batch", "--quick", "--execute", statements)

    def create(self):
        thousand = ", ".join(f"({n})" for n in range(1000))
        self.sql(
            f"CREATE DATABASE {self.name}; USE {self.name}; {TABLE} CREATE TABLE k (n int); INSERT k VALUES {thousand}"
        )

    def fill(self, start, end):
        for first in range(start, end, 1_000_000):
            numbers = f"SELECT {first} + 1000 * a.n + b.n AS n FROM k a, k b ORDER BY 1 LIMIT {end - first}"
            self.sql(f"USE {self.name}; SET sql_log_bin = 0; INSERT INTO orders SELECT {ROW} FROM ({numbers}) numbers")

    def dump(self):
        self.sql(f"USE {self.name}; {SELECT}")

    def drop(self):
        self.sql(f"DROP DATABASE {self.name}")


def snapshot(program, dsn, rows):
    """Until its last row is printed."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        command = [program, "--quiet", f"dsn={dsn}", f"rows={rows}"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as job:
            assert job.stdout.readline(), "the job failed"
            cost = Cost(time.perf_counter() - start, cpu_seconds_so_far(job.pid), peak_megabytes_so_far(job.pid))
            job.terminate()
    return cost


def main():
    parser = parser_for(__doc__)
    parser.add_argument("service", choices=["postgres", "mysql"])
    parser.add_argument("--rows", type=int, default=10_000_000)
    options = parser.parse_args()
    database = (Postgres if options.service == "postgres" else Mysql)(options.service)
    database.create()
    try:
        with tempfile.TemporaryDirectory() as folder:
            build(options.dflow, PIPELINE.replace("SOURCE", database.source), Path(folder))
            for start, rows in ((0, options.rows // 10), (options.rows // 10, options.rows)):
                database.fill(start, rows)
                cost = snapshot(Path(folder) / "job", database.dsn(), rows)
                began = time.perf_counter()
                database.dump()
                ratio = cost.seconds / (time.perf_counter() - began)
                print(
                    f"{rows:>12,} rows: {cost.megabytes:.1f} MB at most, {cost.cpu_seconds:.1f} s of CPU, "
                    f"{cost.seconds:.1f} s, {ratio:.2f} times the client's",
                    flush=True,
                )
    finally:
        database.drop()


if __name__ == "__main__":
    main()
