"""Runs a stateful job from Kafka to Kafka, exactly once with a checkpoint each second, once with each store.

It fails if a job's memory, open files, threads or checkpoint folder grow, or if its rows are wrong at the end. Keys
never stop changing, so only windows and a ttl keep the state level. It starts a broker of its own."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from engines.engine import as_arguments
from measuring import HERE, ROOT, cpu_seconds_so_far, parser_for, print_heading, print_row

PARTITIONS, SHOPS, ROWS_AT_ONCE, ABORT_EVERY, PATIENCE_SECONDS = 4, 50, 250, 20, 120
FIRST_MS, ROW_MS, WINDOW_MS, SLIDE_MS, TTL_MS = 1_767_225_600_000, 2, 10_000, 2_000, 20_001
PERIODS, MOST_GROWTH = 6, 1.1


class Sale(NamedTuple):
    n: int
    user: str
    shop: str
    cents: int
    ts: int


def sale(n, chance):
    """A user comes about ten times, now and then after the ttl, and then never again."""
    user, shop = f"user-{n // 10 + chance.randrange(3000)}", f"shop-{chance.randrange(SHOPS)}"
    return Sale(n, user, shop, chance.randrange(10_000), FIRST_MS + n * ROW_MS)


def expected_windows(sales):
    panes = defaultdict(list)
    for each in sales:
        panes[each.shop, each.ts - each.ts % SLIDE_MS].append(each)
    spans = range(SLIDE_MS, WINDOW_MS + 1, SLIDE_MS)
    for shop, end in {(shop, start + span) for shop, start in panes for span in spans}:
        held = [each for span in spans for each in panes.get((shop, end - span), ())]
        yield shop, end, len({each.user for each in held}), sum(each.cents for each in held)


def expected_totals(sales):
    users = {}
    for each in sales:
        seen_at, spent = users.get(each.user, (0, 0))
        users[each.user] = each.ts, each.cents + (spent if each.ts - seen_at < TTL_MS else 0)
        yield each.n, users[each.user][1]


class Feeder:
    """Sends sales out of order and in transactions, some of which it first aborts."""

    def __init__(self, client):
        self.producer = Producer({**client, "transactional.id": "feeder"})
        self.producer.init_transactions(PATIENCE_SECONDS)
        self.chance, self.sales, self.last_offsets = random.Random(1), [], {}

    def note(self, _error, message):
        self.last_offsets[message.partition()] = message.offset()

    def send(self, rows, end, **options):
        self.producer.begin_transaction()
        for each in rows:
            self.producer.produce("sales", json.dumps(each._asdict()), partition=each.n % PARTITIONS, **options)
        self.producer.flush(PATIENCE_SECONDS)
        end(PATIENCE_SECONDS)

    def send_more(self):
        rows = [sale(len(self.sales) + n, self.chance) for n in range(ROWS_AT_ONCE)]
        self.sales += rows
        self.chance.shuffle(rows)
        if self.chance.randrange(ABORT_EVERY) == 0:
            self.send(rows, self.producer.abort_transaction)
        self.send(rows, self.producer.commit_transaction)

    def pass_all_windows(self):
        rows = [Sale(n, "", "", 0, self.sales[-1].ts + 2 * WINDOW_MS) for n in range(PARTITIONS)]
        self.send(rows, self.producer.commit_transaction, on_delivery=self.note)


def bytes_in(folder):
    """Files come and go meanwhile."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).stat().st_size
    return total


class Job:
    def __init__(self, folder, brokers, store):
        self.store, self.checkpoints, self.samples = store, folder / store, defaultdict(list)
        self.topics = {"windows": f"{store}-windows", "totals": f"{store}-totals"}
        flags = ["-p", "2", "--state", store, "--checkpoints", self.checkpoints, "--checkpoint-every", "1s"]
        flags += ["--state-memory", "32"]  # So that RocksDB's caches fill within the first period.
        params = as_arguments({"brokers": brokers, "input": "sales", **self.topics})
        self.process = subprocess.Popen([folder / "soak", *flags, *params], env={**os.environ, "TMPDIR": str(folder)})

    def check(self):
        if self.process.poll() is not None:
            sys.exit(f"error: the job with {self.store} ended with status {self.process.returncode}")

    def sample(self):
        self.check()
        about = Path(f"/proc/{self.process.pid}")
        status = dict(line.split(":", 1) for line in (about / "status").read_text().splitlines())
        self.samples["memory (MB)"].append(int(status["VmRSS"].split()[0]) / 1024)
        self.samples["open files"].append(len(list((about / "fd").iterdir())))
        self.samples["threads"].append(int(status["Threads"]))
        self.samples["checkpoint folder (KB)"].append(bytes_in(self.checkpoints) / 1024)

    def stop_after(self, client, offsets):
        """Its group shows how far its checkpoints have come."""
        group = Consumer({**client, "group.id": self.topics["totals"]})
        partitions, deadline = [TopicPartition("sales", n) for n in offsets], time.monotonic() + PATIENCE_SECONDS
        while any(each.offset <= offsets[each.partition] for each in group.committed(partitions, PATIENCE_SECONDS)):
            self.check()
            if time.monotonic() > deadline:
                sys.exit(f"error: the job with {self.store} has not read all of its input")
            time.sleep(0.5)
        group.close()
        self.cpu_seconds = cpu_seconds_so_far(self.process.pid)
        self.process.terminate()
        self.process.wait(PATIENCE_SECONDS)


def report_levels(job, minutes):
    """Returns what grew. The first period is for filling the state, so the last is compared with the second."""
    print(f"\nWith {job.store}, in {job.cpu_seconds:.0f} s of CPU time. Medians, up to each minute:\n")
    print_heading("", *(f"{minutes * (period + 1) / PERIODS:g}" for period in range(PERIODS)), "Most")
    grown = []
    for name, values in job.samples.items():
        size = len(values) // PERIODS
        medians = [statistics.median(values[period * size :][:size]) for period in range(PERIODS)]
        print_row(name, *(f"{value:.1f}" for value in [*medians, max(values)]))
        if medians[-1] > medians[1] * MOST_GROWTH:
            grown.append(f"with {job.store}, {name} grew")
    return grown


def compare_rows(brokers, topic, expected):
    """Returns what is wrong."""
    command = ["kcat", "-C", "-e", "-q", "-b", brokers, "-t", topic, "-X", "isolation.level=read_committed"]
    found = Counter(tuple(json.loads(line).values()) for line in subprocess.check_output(command).splitlines())
    missing, extra = (expected - found).total(), (found - expected).total()
    print(f"{topic}: {found.total():,} rows, {missing:,} missing, {extra:,} wrong or repeated")
    return [f"the rows of {topic} are wrong"] if missing or extra else []


def start_broker(folder, cleanup):
    def service(command):
        environment = {**os.environ, "SERVICES_DATA": str(folder)}
        return subprocess.check_output([ROOT / "scripts/services", command, "kafka"], env=environment, text=True)

    cleanup.callback(service, "down")
    return service("up").strip()


def make_topics(client, stores):
    names = ["sales", *(f"{store}-{name}" for store in stores for name in ("windows", "totals"))]
    admin = AdminClient(client)
    for made in admin.create_topics([NewTopic(name, PARTITIONS, 1) for name in names]).values():
        made.result(PATIENCE_SECONDS)


def soak(options, folder, cleanup):
    subprocess.run([options.dflow, "build", HERE / "workloads/soak.dflow", "-o", folder / "soak"], check=True)
    brokers = start_broker(folder, cleanup)
    client = {"bootstrap.servers": brokers, "log_level": 0}
    make_topics(client, options.stores)
    feeder, jobs = Feeder(client), [Job(folder, brokers, store) for store in options.stores]
    for job in jobs:
        cleanup.callback(job.process.kill)

    start = time.monotonic()
    while (elapsed := time.monotonic() - start) < options.minutes * 60:
        time.sleep(max(0, len(feeder.sales) / options.rate - elapsed))
        feeder.send_more()
        for job in jobs:
            job.sample()
    feeder.pass_all_windows()
    for job in jobs:
        job.stop_after(client, feeder.last_offsets)

    faults = [fault for job in jobs for fault in report_levels(job, options.minutes)]
    print()
    for name, rows in ("windows", expected_windows), ("totals", expected_totals):
        expected = Counter(rows(feeder.sales))
        faults += [fault for job in jobs for fault in compare_rows(brokers, job.topics[name], expected)]
    return faults


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=int, default=500, help="rows a second")
    parser.add_argument("--stores", nargs="+", default=["memory", "rocksdb"])
    with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
        faults = soak(parser.parse_args(), Path(folder), cleanup)
    if faults:
        sys.exit("error: " + "; ".join(faults))


if __name__ == "__main__":
    main()
