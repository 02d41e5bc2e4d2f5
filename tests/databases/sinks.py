"""What the sinks into PostgreSQL and ClickHouse must both do. A suite mixes one of these into its server's test, and
gives `SINK`, `SERVICE`, `address`, `sql`, `select` and `contents`. DFLOW_SINK_KILLS and DFLOW_SINK_OUTAGES lengthen the
trials."""

import json
import os
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from background import service

HERE = Path(__file__).resolve().parent
KILLS = int(os.environ.get("DFLOW_SINK_KILLS", "5"))
OUTAGES = int(os.environ.get("DFLOW_SINK_OUTAGES", "1"))
KEPT = ("--checkpoints", "ckpt", "--checkpoint-every", "50ms")

AWKWARD = "tab\t line\n\r back\\slash \\N \\. \"double\" 'single' {a,b} NULL é 🦆 ; DROP TABLE t; --"
EVERY_TYPE = [
    {
        "id": 2**63 - 1,
        "flag": True,
        "ratio": 0.1 + 0.2,
        "price": "123456789012345678901234567890123456.78",
        "text": AWKWARD,
        "raw": "\\xff\0a",
        "at": "2026-01-02T03:04:05.678901Z",
        "took": 90_061_000.001,
        "note": "",
        "tags": [AWKWARD, "", None, "NULL"],
        "counts": {"a\tb": 1, "c": -2},
        "place": {"city": AWKWARD, "zip": 7},
        "anything": {"a": [1, "x\\y"]},
        "maybe": [1, 2],
    },
    {
        "id": -(2**63),
        "flag": False,
        "ratio": -5e-324,
        "price": "-0.01",
        "text": "x" * 300,
        "raw": "",
        "at": "1969-12-31T23:59:59.999999Z",
        "took": -0.001,
        "note": None,
        "tags": [],
        "counts": {},
        "place": {"city": "", "zip": None},
        "anything": 3,
        "maybe": None,
    },
]

written = tempfile.TemporaryDirectory()


@cache
def pipeline(name, sink):
    path = Path(written.name) / f"{name}.dflow"
    path.write_text((HERE / f"{name}.dflow").read_text().replace("toPostgres", sink))
    return path


class Sink:
    def job(self, name, *flags, **params):
        return self.start_job(pipeline(name, self.SINK), *flags, **{"address": self.address, **params})

    def write(self, name, rows, *flags, **params):
        self.put("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        return self.job(name, *flags, **params)

    def mend(self, job, says, status=1):
        """Runs the statement that ends a job's complaint."""
        job.end(status, says)
        self.sql(re.search(r"^(CREATE|ALTER|GRANT) .*;$", job.errors(), re.MULTILINE | re.DOTALL)[0])

    def create(self, name, *flags, **params):
        self.mend(self.write(name, [], *flags, **params), "it does not exist")


class Writing(Sink):
    def test_a_name_is_only_a_name(self):
        name = "odd \"na`me\\'; DROP TABLE t; --"
        self.create("items", table=name)
        self.write("items", [{"id": 1, "name": "a"}], *KEPT, table=name).end()
        self.assertEqual(self.contents(self.quoted(name)), [{"id": 1, "name": "a"}])
        self.write("items", [], table="a.b.c").end(2, "`table` must be a name")

    def test_a_missing_column_comes_with_its_remedy(self):
        self.create("items")
        self.sql("ALTER TABLE t DROP COLUMN name")
        self.mend(self.write("items", []), "it has no column for the field `name`")
        self.write("items", [{"id": 1, "name": None}]).end()
        self.assertEqual(self.contents("t"), [{"id": 1, "name": None}])

    def test_the_last_row_of_a_key_stays_over_many_chunks_and_runs(self):
        self.create("keyed_items")
        rows = [{"id": n % 100, "name": f"{n}"} for n in range(30_000)]
        self.write("keyed_items", rows, "-p", "3", environment={"DFLOW_CHUNK_BYTES": "2048"}).end()
        self.write("keyed_items", [{"id": 7, "name": None}], *KEPT).end()
        rows[-93]["name"] = None
        self.assertCountEqual(self.contents("t"), rows[-100:])

    def test_rows_arrive_without_a_checkpoint(self):
        self.create("items")
        job = self.write("items", [{"id": 1, "name": "a"}], "--checkpoint-every", "1h", follow=True)
        job.until(lambda: self.contents("t"))
        job.stop()
        self.assertEqual(self.contents("t"), [{"id": 1, "name": "a"}])

    def test_more_than_a_parcel(self):
        self.create("items")
        rows = [{"id": n, "name": "x" * 2000} for n in range(5000)]
        self.write("items", rows).end()
        self.write("items", rows, "--checkpoints", "ckpt").end()
        self.job("items", "--checkpoints", "ckpt").end(0, "finished")
        self.assertEqual(self.sql("SELECT count(*) FROM t WHERE length(name) = 2000"), "10000")

    def test_a_wrong_password_is_refused_and_no_password_is_shown(self):
        self.create("items")
        password = re.search(r":(\w+)@", self.address)[1]
        wrong = self.write("items", [], address=self.address.replace(password, "wrong-secret"))
        wrong.end(3, "uthentication failed")
        self.assertNotIn("secret", wrong.errors())
        right = self.write("items", [{"id": 1}], *KEPT)
        right.end()
        stored = b"".join(path.read_bytes() for path in (self.folder / "ckpt").rglob("*") if path.is_file())
        self.assertNotIn(password.encode(), stored + right.errors().encode())


def groups_of(count):
    groups = defaultdict(list)
    for n in range(count):
        groups[n // 150, "odd" if n % 2 else None].append(n)
    return Counter((*key, len(each), sum(each)) for key, each in groups.items() if len(each) < 75 or key[0] % 3)


class Recovery(Sink):
    """On numbers.dflow, which appends each number to one table, and keeps another of their groups."""

    def setUp(self):
        super().setUp()
        for _ in ("numbers", "groups"):
            self.create("numbers", *KEPT)

    def count(self):
        return int(self.sql("SELECT count(DISTINCT n) FROM numbers"))

    def await_commit(self, job):
        before = self.count()
        job.until(lambda: self.count() > before)
        return job

    def stop_and_count(self, job):
        self.await_commit(job).stop()
        count = self.count()
        self.assertEqual(self.sql("SELECT max(n) + 1 FROM numbers"), str(count))
        return count

    def groups(self):
        return Counter((row["block"], row["side"], row["size"], row["total"]) for row in self.contents("groups"))

    def stop_and_compare(self, job):
        count = self.stop_and_count(job)
        self.assertEqual(self.sql("SELECT count(*) FROM numbers"), str(count))
        self.assertEqual(self.groups(), groups_of(count))

    def kill_repeatedly(self, count, most_threads, *flags):
        chance = random.Random(count)
        for number in range(count):
            job = self.job("numbers", *KEPT, "-p", str(chance.randint(1, most_threads)), *flags)
            if number % 5 != 4:  # The rest are killed while they restore.
                self.await_commit(job)
            time.sleep(chance.uniform(0, 0.1))
            self.assertIsNone(job.process.poll(), job.errors())
            job.kill()

    def test_kills_with_changing_parallelism(self):
        self.kill_repeatedly(KILLS, 5)
        self.stop_and_compare(self.job("numbers", *KEPT, "--guarantee", "at-least-once"))

    def test_at_least_once_loses_nothing(self):
        """On one thread, where the aggregate counts no row twice."""
        self.kill_repeatedly(KILLS // 2, 1, "--guarantee", "at-least-once")
        count = self.stop_and_count(self.job("numbers", *KEPT))
        self.assertEqual(groups_of(count - count % 150) - self.groups(), Counter())

    def test_an_outage_is_borne_or_ends_with_3_and_loses_nothing(self):
        self.addCleanup(service, "revive", self.SERVICE)
        for _ in range(OUTAGES):
            job = self.await_commit(self.job("numbers", *KEPT, retryFor="300ms"))
            service("kill", self.SERVICE)
            job.end(3, "after trying for 300ms")
            impatient = self.job("numbers", *KEPT)
            impatient.until(lambda job=impatient: "resum" in job.errors())
            impatient.stop()
            job = self.job("numbers", *KEPT, "-p", "3")
            service("revive", self.SERVICE)
            self.await_commit(job)
            service("kill", self.SERVICE)
            service("revive", self.SERVICE)
            self.stop_and_compare(job)

    def test_an_older_checkpoint_is_refused(self):
        self.await_commit(self.job("numbers", *KEPT)).stop()
        self.copy_checkpoints("older")
        self.stop_and_compare(self.job("numbers", *KEPT))
        self.job("numbers", "--checkpoints", "older").end(1, "has written more since this checkpoint")
