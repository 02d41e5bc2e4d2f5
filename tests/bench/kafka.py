"""Runs one job, from JSON on Kafka through windows to Kafka, on dflow and then on Flink, and checks the rows of both.

Each is warmed up, measured at a steady rate, and then given a backlog. So neither is charged for starting."""

import json
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from pathlib import Path

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from engines.engine import as_arguments, fill_in
from engines.flink import classpath, run_sql_command
from measuring import HERE, ROOT, cpu_seconds_so_far, parser_for, peak_megabytes_so_far

FLINK_JARS = ROOT / "build/bench/flink-kafka"
FLINK_MODULES = ["clients", "connector-base", "json", "table-api-java-bridge", "table-planner-loader", "table-runtime"]
FLINK = [
    "org.apache.flink:flink-connector-kafka:4.0.1-2.0",
    *(f"org.apache.flink:flink-{name}:2.2.0" for name in FLINK_MODULES),
]
FLINK_SETTINGS = {
    "parallelism.default": "2",
    "execution.checkpointing.interval": "10s",
    "execution.checkpointing.mode": "AT_LEAST_ONCE",
}

PARTITIONS, CAMPAIGNS, TICK_MS, WINDOW_MS, FIRST_MS = 4, 100, 10, 100, 1_767_225_600_000
PATIENCE_SECONDS = 600


def dflow_command(topics, folder, options):
    subprocess.run([options.dflow, "build", HERE / "workloads/views.dflow", "-o", folder / "views"], check=True)
    flags = ["-p", "2", "--checkpoints", folder / "ckpt", "--guarantee", "at-least-once"]
    return [folder / "views", *flags, *as_arguments(topics)]


def flink_command(topics, folder, options):
    """Its heap is about that of a task manager as Flink ships."""
    subprocess.run([ROOT / "scripts/fetch-jars", FLINK_JARS, *FLINK], check=True)
    (folder / "views.sql").write_text(fill_in(HERE / "workloads/views.flink.sql", topics))
    settings = {**FLINK_SETTINGS, "execution.checkpointing.dir": f"file://{folder}/ckpt"}
    settings.update(setting.split("=", 1) for setting in options.flink_setting)
    flags = ["-Xmx512m", f"-Djava.io.tmpdir={folder}"]
    return run_sql_command(classpath(FLINK_JARS, folder / "classes"), flags, folder / "views.sql", settings)


class Trial:
    """Event time moves a tick at a time, and each tick has the same rows. Latencies are by the broker's clock."""

    def __init__(self, brokers, rate):
        self.topics = {"brokers": brokers, "input": f"bench-{uuid.uuid4().hex}", "output": f"bench-{uuid.uuid4().hex}"}
        client = {"bootstrap.servers": brokers, "log_level": 0}
        self.admin = AdminClient(client)
        config = {"message.timestamp.type": "LogAppendTime"}
        topics = [NewTopic(self.topics[name], PARTITIONS, 1, config=config) for name in ("input", "output")]
        for made in self.admin.create_topics(topics).values():
            made.result(PATIENCE_SECONDS)
        self.producer = Producer(
            {**client, "enable.idempotence": True, "socket.nagle.disable": True, "queue.buffering.max.messages": 10**7}
        )
        self.consumer = Consumer({**client, "group.id": "bench", "enable.auto.commit": False})
        self.consumer.assign([TopicPartition(self.topics["output"], number, 0) for number in range(PARTITIONS)])

        events = [
            (f"campaign-{n // PARTITIONS * 7 % CAMPAIGNS:03}", ("view", "click", "buy")[n % 3], n)
            for n in range(rate * TICK_MS // 1000)
        ]
        text = '{"user":"user-%06d","page":"/shop/items/%d","campaign":"%s","kind":"%s","price":%d.99,"ts":'
        self.rows = [
            (n % PARTITIONS, (text % (n * 7919 % 10**6, n, campaign, kind, n % 90)).encode())
            for campaign, kind, n in events
        ]
        self.views = Counter(campaign for campaign, kind, _ in events * (WINDOW_MS // TICK_MS) if kind == "view")
        self.now = FIRST_MS
        self.closed_at, self.results = {}, {}

    def note_closing(self, _error, message, end):
        self.closed_at[end] = max(self.closed_at.get(end, 0), message.timestamp()[1])

    def send_tick(self):
        """A window's closing row is the last of the first rows past its end on each partition."""
        topic, end, produce = self.topics["input"], self.now, self.producer.produce
        closing_count, time_text = PARTITIONS * (end % WINDOW_MS == 0), b"%d}" % end
        for partition, row in self.rows[:closing_count]:
            produce(topic, row + time_text, None, partition, lambda *report: self.note_closing(*report, end))
        for partition, row in self.rows[closing_count:]:
            produce(topic, row + time_text, None, partition)
        self.producer.poll(0)
        self.now += TICK_MS

    def send(self, seconds, is_paced):
        """Returns how many rows that was."""
        start, ticks = time.monotonic(), seconds * 1000 // TICK_MS
        for tick in range(ticks):
            time.sleep(max(0, start + tick * TICK_MS / 1000 - time.monotonic()) * is_paced)
            self.send_tick()
        self.producer.flush(PATIENCE_SECONDS)
        return ticks * len(self.rows)

    def await_results(self, job):
        wanted, deadline = (
            ((self.now - FIRST_MS) // WINDOW_MS - 1) * len(self.views),
            time.monotonic() + PATIENCE_SECONDS,
        )
        while len(self.results) < wanted:
            if job.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"error: the job gave {len(self.results)} of {wanted} results")
            for message in self.consumer.consume(10000, 0.05):
                row = json.loads(message.value())
                key = row["window_end"], row["campaign"]
                if row["n"] != self.views[row["campaign"]] or key in self.results:
                    sys.exit(f"error: the result {row} is wrong or repeated")
                self.results[key] = message.timestamp()[1]

    def latency(self, since, share):
        spans = sorted(at - self.closed_at[end] for (end, _), at in self.results.items() if end > since)
        return spans[int(len(spans) * share)]

    def close(self):
        self.consumer.close()
        for removed in self.admin.delete_topics([self.topics["input"], self.topics["output"]]).values():
            removed.result(PATIENCE_SECONDS)


def cpu_micros(job):
    return cpu_seconds_so_far(job.pid) * 1e6


def work_off_backlog(trial, job, seconds):
    """Returns the CPU time for each row."""
    job.send_signal(signal.SIGSTOP)
    rows, before = trial.send(seconds, is_paced=False), cpu_micros(job)
    job.send_signal(signal.SIGCONT)
    trial.await_results(job)
    return (cpu_micros(job) - before) / rows


def measure(trial, job, options):
    for seconds in (1, options.warm_up):
        trial.send(seconds, is_paced=True)
        trial.await_results(job)
    work_off_backlog(trial, job, options.seconds)
    since, before = trial.now, cpu_micros(job)
    rows = trial.send(options.seconds, is_paced=True)
    trial.await_results(job)
    return {
        "CPU per row, steady (us)": (cpu_micros(job) - before) / rows,
        "latency, median (ms)": trial.latency(since, 0.5),
        "latency, 99th percentile (ms)": trial.latency(since, 0.99),
        "CPU per row, backlog (us)": work_off_backlog(trial, job, 2 * options.seconds),
        "peak memory (MB)": peak_megabytes_so_far(job.pid),
    }


def run(make_command, brokers, options):
    trial = Trial(brokers, options.rate)
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(make_command(trial.topics, Path(folder), options)) as job,
    ):
        try:
            return measure(trial, job, options)
        finally:
            job.kill()
            trial.close()


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--rate", type=int, default=50_000, help="rows a second")
    parser.add_argument("--seconds", type=int, default=30, help="at that rate; the backlog is of twice as many")
    parser.add_argument("--warm-up", type=int, default=20, help="seconds")
    parser.add_argument("--flink-setting", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--without-flink", action="store_true")
    options = parser.parse_args()
    brokers = subprocess.check_output([ROOT / "scripts/services", "up", "kafka"], text=True).strip()
    ours = run(dflow_command, brokers, options)
    theirs = dict.fromkeys(ours, float("nan")) if options.without_flink else run(flink_command, brokers, options)
    print(f"{'':32}{'dflow':>10}{'Flink':>10}{'ratio':>8}")
    for name, value in ours.items():
        print(f"{name:32}{value:10.2f}{theirs[name]:10.2f}{value / theirs[name]:8.3f}")


if __name__ == "__main__":
    main()
