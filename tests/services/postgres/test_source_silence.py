"""`fromPostgres` tells a backend that is frozen from one that waits its turn. That takes it half a minute."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

from background import program
from captured import WithSource
from capturing import pipeline

ROWS = 2000
PIPELINE = """param dsn: string
source rows: { id: int, text: string } = fromPostgres(dsn, "items", retryFor: 1s)
sink out = rows |> print()
"""


def read_ids(job):
    return [int(job.stdout.readline().partition(b'"id":')[2].partition(b",")[0]) for _ in range(ROWS)]


class Silence(WithSource):
    def backends(self, condition):
        return self.sql(f"SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND {condition}").split()

    def launch(self, name):
        job = self.start(program(pipeline(PIPELINE)), "--checkpoints", name, f"dsn={self.dsn}?application_name={name}")
        self.jobs.append(job)
        return job

    def await_backend(self, name, event):
        while not (found := self.backends(f"application_name = '{name}' AND wait_event = '{event}'")):
            for job in self.jobs:
                self.assertIsNone(job.poll(), "a job has ended")
            time.sleep(0.2)
        return int(found[0])

    def test_a_frozen_snapshot_is_taken_again_and_a_transaction_is_waited_for(self):
        """Nothing reads a job's output at first, so its snapshot stops half way."""
        self.create("id int PRIMARY KEY, text text")
        self.sql(f"INSERT INTO items SELECT n, repeat('x', 20000) FROM generate_series(0, {ROWS - 1}) n")
        self.jobs = []
        frozen, _ = self.launch("frozen"), self.launch("waiting")
        backend = self.await_backend("frozen", "ClientWrite")
        self.await_backend("waiting", "ClientWrite")
        first_life = self.jobs.pop()
        first_life.kill()
        first_life.wait()

        writer = self.start(*self.client())
        writer.stdin.write(b"BEGIN; SELECT txid_current();\n")
        writer.stdin.flush()
        writer.stdout.readline()
        waiting = self.launch("waiting")
        waiter = self.await_backend("waiting", "transactionid")

        os.kill(backend, signal.SIGSTOP)
        self.addCleanup(os.kill, backend, signal.SIGCONT)
        readers = ThreadPoolExecutor()
        ids = readers.submit(read_ids, frozen)
        self.await_backend("frozen", "transactionid")
        self.assertEqual(self.await_backend("waiting", "transactionid"), waiter)
        writer.communicate(b"COMMIT;\n")
        self.assertEqual(ids.result(), list(range(ROWS)))
        self.assertIn(b'"id":', waiting.stdout.readline())
