"""A test with the broker of `scripts/services up kafka`. kcat reads what jobs write."""

import json
import subprocess
import time
import uuid
from pathlib import Path

from background import PATIENCE_SECONDS, WithJobs, rows_of, variables_of
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

HERE = Path(__file__).resolve().parent
QUIET = {"log_level": 0}
SERVER = variables_of("kafka")
BROKERS = SERVER["KAFKA_BROKERS"]


def pipeline(name):
    return HERE / f"pipelines/{name}.dflow"


def client_settings(**more):
    return {"bootstrap.servers": BROKERS, **QUIET, **{name.replace("_", "."): value for name, value in more.items()}}


class WithBroker(WithJobs):
    def job(self, name, *flags, **params):
        return self.start_job(pipeline(name), *flags, **{"brokers": BROKERS, **params})

    def topic(self, partitions=1, name=None, **config):
        name, admin = name or f"t-{uuid.uuid4().hex[:12]}", AdminClient(client_settings())
        config = {key.replace("_", "."): str(value) for key, value in config.items()}
        admin.create_topics([NewTopic(name, partitions, 1, config=config)])[name].result(PATIENCE_SECONDS)
        self.await_partitions(name, partitions)
        return name

    def delete(self, topic):
        admin, deadline = AdminClient(client_settings()), time.monotonic() + PATIENCE_SECONDS
        admin.delete_topics([topic])[topic].result(PATIENCE_SECONDS)
        while topic in admin.list_topics(timeout=PATIENCE_SECONDS).topics:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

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
        while len(self.messages(topic)) < count:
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
