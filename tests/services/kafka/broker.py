"""A test with the broker of `scripts/services up kafka`. kcat reads what jobs write."""

import json
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from functools import cache
from pathlib import Path

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic
from workspace import DFLOW, Workspace

HERE = Path(__file__).resolve().parent
PATIENCE_SECONDS = 90
QUIET = {"log_level": 0}

programs = tempfile.TemporaryDirectory()


def service(command):
    return subprocess.run(
        [HERE.parents[2] / "scripts/services", command, "kafka"], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


SERVER = dict(line.removeprefix("export ").split("=", 1) for line in service("env").splitlines())
BROKERS = SERVER["KAFKA_BROKERS"]


@cache
def program(name):
    """The job of pipelines/NAME.dflow."""
    built = Path(programs.name) / name
    subprocess.run([DFLOW, "build", f"{name}.dflow", "-o", built], cwd=HERE / "pipelines", check=True)
    return built


def client_settings(**more):
    return {"bootstrap.servers": BROKERS, **QUIET, **{name.replace("_", "."): value for name, value in more.items()}}


def rows_of(text):
    return [json.loads(line) for line in text.splitlines()]


class Job:
    """A running job, whose output and messages go to files."""

    def __init__(self, test, command, **environment):
        self.test = test
        stem = test.folder / uuid.uuid4().hex
        self.output_file, self.errors_file = stem.with_suffix(".out"), stem.with_suffix(".err")
        with self.output_file.open("w") as output, self.errors_file.open("w") as errors:
            self.process = subprocess.Popen(
                command, cwd=test.folder, env={**test.environment, **environment}, stdout=output, stderr=errors
            )
        test.addCleanup(self.kill)

    def errors(self):
        return self.errors_file.read_text()

    def rows(self):
        return rows_of(self.output_file.read_text().rpartition("\n")[0])

    def kill(self):
        self.process.kill()
        self.process.wait()

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds():
            self.test.assertIsNone(self.process.poll(), self.errors())
            self.test.assertLess(time.monotonic(), deadline, f"it never came to pass: {self.errors()}")
            time.sleep(0.05)

    def await_rows(self, count):
        self.until(lambda: len(self.rows()) >= count)
        return self.rows()

    def end(self, status=0, says=""):
        code = self.process.wait(PATIENCE_SECONDS)
        self.test.assertEqual(128 - code if code < 0 else code, status, self.errors())
        self.test.assertIn(says, self.errors())
        return self.rows()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.end(143)


class WithBroker(Workspace):
    def job(self, name, *flags, environment=None, **params):
        params = {"brokers": BROKERS, **params}
        words = [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in params.items()]
        return Job(self, [program(name), *flags, *words], **(environment or {}))

    def await_checkpoint(self, job, after=0, folder="ckpt"):
        job.until(lambda: self.newest_checkpoint(folder) > after)

    def newest_checkpoint(self, folder="ckpt"):
        return max(
            (int(path.parent.name.split("-")[1]) for path in (self.folder / folder).glob("checkpoint-*/manifest")),
            default=0,
        )

    def copy_checkpoints(self, name):
        shutil.copytree(self.folder / "ckpt", self.folder / name)

    def topic(self, partitions=1, **config):
        name, admin = f"t-{uuid.uuid4().hex[:12]}", AdminClient(client_settings())
        config = {key.replace("_", "."): str(value) for key, value in config.items()}
        admin.create_topics([NewTopic(name, partitions, 1, config=config)])[name].result(PATIENCE_SECONDS)
        self.await_partitions(name, partitions)
        return name

    def grow(self, topic, partitions):
        admin = AdminClient(client_settings())
        admin.create_partitions([NewPartitions(topic, partitions)])[topic].result(PATIENCE_SECONDS)
        self.await_partitions(topic, partitions)

    def await_partitions(self, topic, count):
        admin, deadline = (
            AdminClient(client_settings(allow_auto_create_topics=False)),
            time.monotonic() + PATIENCE_SECONDS,
        )
        while len(admin.list_topics(topic, PATIENCE_SECONDS).topics[topic].partitions) < count:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def send(self, topic, values, producer=None, **envelope):
        """Bytes and None go as they are, and other values as JSON. `key` may be a function of the value."""
        failures = []
        if producer is None:
            producer = Producer(client_settings(enable_idempotence=True, queue_buffering_max_messages=10**7))
        for value in values:
            given = {name: part(value) if callable(part) else part for name, part in envelope.items()}
            data = value if value is None or isinstance(value, bytes) else json.dumps(value).encode()
            producer.produce(topic, data, on_delivery=lambda error, _: error and failures.append(error), **given)
        self.assertEqual((producer.flush(PATIENCE_SECONDS), failures), (0, []))

    def open_transaction(self):
        producer = Producer(client_settings(transactional_id=uuid.uuid4().hex))
        producer.init_transactions(PATIENCE_SECONDS)
        producer.begin_transaction()
        return producer

    def kcat(self, topic, *flags, isolation="read_committed"):
        command = ["kcat", "-C", "-e", "-q", "-b", BROKERS, "-t", topic, "-X", f"isolation.level={isolation}"]
        command += ["-X", "fetch.wait.max.ms=10", "-X", "queued.min.messages=10000000", *flags]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=PATIENCE_SECONDS).stdout

    def messages(self, topic):
        return rows_of(self.kcat(topic, "-J").decode())

    def values(self, topic, **options):
        return rows_of(self.kcat(topic, **options).decode())

    def await_committed(self, topic, count):
        """A commit returns before its markers are written."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while len(self.values(topic)) < count:
            self.assertLess(time.monotonic(), deadline)

    def group_offsets(self, group, topic, partitions):
        consumer = Consumer(client_settings(group_id=group))
        found = consumer.committed([TopicPartition(topic, number) for number in range(partitions)], PATIENCE_SECONDS)
        consumer.close()
        return [each.offset for each in found]


def numbered(first, last):
    return [{"n": n} for n in range(first, last)]


def numbers(rows):
    return sorted(row["n"] for row in rows)
