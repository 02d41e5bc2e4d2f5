"""Kills a job again and again while a writer changes its table. KILLS=50 lengthens it, and SEED repeats one."""

import os
import random
import subprocess
import sys
import threading
import time
import uuid

from background import variables_of
from capturing import DRAG, KEPT, PARAMS, WithCapture, pipeline

KILLS = int(os.environ.get("KILLS", "4"))
ROWS = 20_000
REGIONS = ["a", "B", "c", "D", "é"]

PIPELINE = """param sink_dsn: string
source rows: { region: string, id: int, category: int, amount: decimal(2) } = SOURCE(dsn, table)
let kept = rows |> filter(dragged(.id))
sink copy = kept |> toPostgres(sink_dsn, "copy", key: { .region, .id })
sink totals = kept
  |> keyBy(.category)
  |> aggregate({ n: count(), total: sum(.amount) })
  |> toPostgres(sink_dsn, "totals", key: .category)
"""
SINK_TABLES = """
CREATE TABLE copy (region text, id bigint, category bigint, amount numeric(20, 2), PRIMARY KEY (region, id));
CREATE TABLE totals (category bigint PRIMARY KEY, n bigint, total numeric(30, 2));"""


def on_postgres(dsn, sql):
    return subprocess.check_output(["psql", "-XqAt", "--set=ON_ERROR_STOP=1", dsn, "-c", sql], text=True)


def transactions(chance):
    """An id has one region at most, so no change can clash with a key."""

    def some(count):
        first = chance.randrange(ROWS)
        return f"id BETWEEN {first} AND {first + chance.randrange(count)}"

    def change():
        key, region = chance.randrange(ROWS), chance.choice(REGIONS)
        return chance.choice(
            [
                f"UPDATE items SET amount = amount + 1.01 WHERE {some(30)};",
                f"UPDATE items SET category = {chance.randrange(20)} WHERE {some(3)};",
                f"UPDATE items SET region = '{region}' WHERE {some(3)};",
                f"DELETE FROM items WHERE id = {key};",
                f"DELETE FROM items WHERE id = {key}; INSERT INTO items VALUES ('{region}', {key}, 0, 5.55);",
            ]
        )

    while True:
        changes = " ".join(change() for _ in range(chance.randint(1, 4)))
        yield f"BEGIN; {changes} {'ROLLBACK' if chance.random() < 0.1 else 'COMMIT'};\n"


class Kills(WithCapture):
    CASELESS_TEXT: str

    def client(self):
        """The command that runs the statements on its standard input."""
        raise NotImplementedError

    def write_until(self, is_done, chance):
        with subprocess.Popen(self.client(), stdin=subprocess.PIPE, encoding="utf-8") as writer:
            assert writer.stdin
            for transaction in transactions(chance):
                writer.stdin.write(transaction)
                writer.stdin.flush()
                self.written_count += 1
                if is_done.wait(0.005):
                    break
        self.writer_status = writer.returncode

    def make_tables(self):
        server = variables_of("postgres")["POSTGRES_DSN"]
        database = f"sink_{uuid.uuid4().hex[:12]}"
        on_postgres(server, f"CREATE DATABASE {database}")
        self.addCleanup(on_postgres, server, f"DROP DATABASE {database} WITH (FORCE)")
        self.sink_dsn = f"{server.rpartition('/')[0]}/{database}"
        on_postgres(self.sink_dsn, SINK_TABLES)
        self.create(
            f"region {self.CASELESS_TEXT}, id int, category int, amount decimal(10, 2), PRIMARY KEY (region, id)"
        )
        rows = ", ".join(f"('{REGIONS[n % len(REGIONS)]}', {n}, {n % 20}, {n}.50)" for n in range(ROWS))
        self.sql(f"CREATE INDEX by_id ON items (id); INSERT INTO items VALUES {rows}, ('zz', -1, 0, 0);")

    def start_life(self, chance, drag):
        text = PARAMS + DRAG + PIPELINE.replace("SOURCE", self.SOURCE)
        flags = (*KEPT, "--parallelism", str(chance.randint(1, 3)))
        environment = {"DFLOW_CHUNK_BYTES": str(chance.choice([64, 512]) if drag else chance.choice([64, 20_000]))}
        return self.start_job(
            pipeline(text), *flags, environment=environment, dsn=self.dsn, sink_dsn=self.sink_dsn, drag=drag
        )

    def count_copied(self, condition="true"):
        return int(on_postgres(self.sink_dsn, f"SELECT count(*) FROM copy WHERE {condition}"))

    def has_snapshot(self):
        return self.count_copied("id = -1") > 0  # Its last row.

    def kill_repeatedly(self, chance):
        """Half of the lives are slow, so as to end in the snapshot. Returns how many did."""
        cut_count = 0
        for life in range(KILLS):
            is_slow = life < KILLS // 2
            before = self.count_copied()
            job = self.start_life(chance, 1200 if is_slow else 0)
            if is_slow and life % 2 == 0:
                job.until(lambda before=before: self.count_copied() > before + 50 or self.has_snapshot())
            if life == KILLS // 2:
                job.until(self.has_snapshot)
            time.sleep(chance.uniform(0, 0.3 if is_slow else 0.7))
            self.assertIsNone(job.process.poll(), job.errors())
            job.kill()
            cut_count += not self.has_snapshot()
        return cut_count

    def differences(self):
        pairs = [
            ("SELECT region, id, category, amount FROM items", "SELECT * FROM copy"),
            ("SELECT category, count(*), sum(amount) FROM items GROUP BY category", "SELECT * FROM totals"),
        ]
        return [
            set(self.sql(own).splitlines()) ^ set(on_postgres(self.sink_dsn, sunk).splitlines()) for own, sunk in pairs
        ]

    def test_the_sink_ends_equal_to_the_query(self):
        seed = int(os.environ.get("SEED", random.randrange(1_000_000)))
        print(f"SEED={seed}", file=sys.stderr)
        chance, is_done, self.written_count = random.Random(seed), threading.Event(), 0
        self.make_tables()
        writer = threading.Thread(target=self.write_until, args=(is_done, random.Random(seed)))
        writer.start()
        try:
            cut_count = self.kill_repeatedly(chance)
        finally:
            is_done.set()
            writer.join()
        self.assertEqual(self.writer_status, 0, "one of the writer's statements failed")
        self.sql("UPDATE items SET category = 99 WHERE id = -1")
        job = self.start_life(chance, 0)
        job.until(lambda: self.count_copied("category = 99"))
        job.stop()
        self.assertEqual(self.differences(), [set(), set()])
        self.assertGreater(cut_count, 0)
        print(f"{KILLS} kills, {cut_count} of them in the snapshot; {self.written_count} transactions", file=sys.stderr)
