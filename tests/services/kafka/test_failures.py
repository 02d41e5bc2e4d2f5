"""What goes wrong, logins, and what is said of secrets."""

import signal
import socket
import time
from pathlib import Path

from broker import HERE, SERVER, WithBroker, client_settings, numbered, numbers
from confluent_kafka import Consumer, TopicPartition, libversion
from confluent_kafka.admin import AdminClient, ConfigResource

KEPT = ("--checkpoints", "ckpt", "--checkpoint-every", "100ms")


class Failures(WithBroker):
    def closed_port(self):
        held = socket.socket()
        self.addCleanup(held.close)
        held.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{held.getsockname()[1]}"

    def await_emptiness(self, topic):
        deadline = time.monotonic() + 60
        while self.values(topic):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.2)

    def test_no_broker(self):
        nowhere = self.closed_port()
        jobs = [
            self.job("read", brokers=nowhere, input=["a"], retryFor="1s"),
            self.job("write", brokers=nowhere, output="a", retryFor="1s"),
            self.job("write", *KEPT, brokers=nowhere, output="a", retryFor="1s"),
        ]
        patient = self.job("read", brokers=nowhere, input=["a"])
        for job in jobs:
            job.end(3, f"the topic a at {nowhere}, after trying for 1s: ")
            self.assertIn("Connection refused", job.errors())
        patient.until(lambda: "will try for 1m" in patient.errors())
        patient.process.send_signal(signal.SIGINT)
        patient.end(130)

    def test_an_unknown_topic(self):
        reader = self.job("read", input=["never-made"])
        writer = self.job("write", output="never-made", config={"allow.auto.create.topics": "false"})
        reader.end(3, "has no topic never-made")
        writer.end(3, "has no topic never-made")

    def test_offsets_lost_to_retention(self):
        topic = self.topic(retention_ms=3600000)
        job = self.job("follow", *KEPT, input=[topic])
        self.await_checkpoint(job)
        job.stop()
        self.send(topic, numbered(0, 5), timestamp=1000)
        self.await_emptiness(topic)
        self.send(topic, numbered(5, 7))
        self.job("follow", *KEPT, input=[topic]).end(1, f"topic {topic}, partition 0 no longer has offset 0: retention")
        job = self.job("follow", *KEPT, input=[topic], config={"auto.offset.reset": "earliest"})
        job.await_rows(2)
        self.assertEqual(numbers(job.stop()), [5, 6])
        self.assertIn("offset reset", job.errors())

    def test_a_topic_that_was_made_anew(self):
        topic = self.topic(3)
        self.send(topic, numbered(0, 4), partition=lambda row: row["n"] % 2)
        job = self.job("follow", *KEPT, input=[topic])
        job.await_rows(4)
        job.stop()
        # A run that reads nothing must pass on what it was told of the topic.
        job = self.job("follow", *KEPT, input=[topic])
        self.await_checkpoint(job, self.newest_checkpoint() + 2)
        self.assertEqual(job.stop(), [])
        self.delete(topic)
        self.send(self.topic(3, topic), numbered(10, 15), partition=1)
        says = f"topic {topic}, partition 1 has another message at offset 1"
        self.assertEqual(self.job("follow", *KEPT, input=[topic]).end(1, says), [])
        job = self.job("follow", *KEPT, "--drop-state", "rows:source", input=[topic])
        job.await_rows(5)
        self.assertEqual(numbers(job.stop()), list(range(10, 15)))

    def test_retention_may_delete_all_that_was_read(self):
        topic = self.topic()
        self.send(topic, numbered(0, 5))
        job = self.job("follow", *KEPT, input=[topic])
        job.await_rows(5)
        job.stop()
        admin = AdminClient(client_settings())
        (change,) = admin.alter_configs([ConfigResource("topic", topic, {"retention.ms": "1"})]).values()
        change.result(60)
        self.await_emptiness(topic)
        job = self.job("follow", *KEPT, input=[topic])
        self.send(topic, numbered(5, 7), timestamp=int(time.time() + 600) * 1000)
        job.await_rows(2)
        self.assertEqual(numbers(job.stop()), [5, 6])
        self.assertNotIn("warning", job.errors())

    def test_a_group_that_is_ahead_of_its_topic_does_not_pass_for_having_read_it(self):
        topic = self.topic()
        self.send(topic, numbered(0, 3))
        consumer = Consumer(client_settings(group_id=topic))
        consumer.committed([TopicPartition(topic, 0)], 60)
        consumer.commit(offsets=[TopicPartition(topic, 0, 50)], asynchronous=False)
        consumer.close()
        batch = {"input": [topic], "start": "group", "group": topic}
        self.job("read", **batch).end(1, "no longer has offset 50")
        self.assertEqual(numbers(self.job("read", **batch, config={"auto.offset.reset": "earliest"}).end()), [0, 1, 2])
        self.assertEqual(self.group_offsets(topic, topic, 1), [3])

    def test_a_message_that_is_damaged_on_the_brokers_disk(self):
        topic = self.topic()
        self.send(topic, [{"n": 1111}])
        (segment,) = Path(SERVER["KAFKA_DATA"], f"{topic}-0").glob("*.log")
        with segment.open("r+b") as log:
            log.seek(log.read().index(b"1111}"))
            log.write(b"7")
        job = self.job("read", input=[topic])
        self.assertEqual(job.end(3, "failed CRC32C check"), [])
        self.assertIn(f"topic {topic}, partition 0, offset 0", job.errors())

    def test_a_slow_fetch_is_no_outage(self):
        """A job commits no offsets while it takes the broker for lost."""
        topic = self.topic()
        config = {"fetch.wait.max.ms": "2500", "topic.metadata.refresh.interval.ms": "1000"}
        job = self.job("follow", *KEPT, input=[topic], group=topic, config=config)
        self.await_checkpoint(job)
        self.grow(topic, 2)
        self.send(topic, numbered(0, 1), partition=1)
        job.until(lambda: self.group_offsets(topic, topic, 2) == [0, 1])

    def test_a_message_too_large(self):
        topic = self.topic(max_message_bytes=2000)
        self.job("write", output=topic, count=1, size=2000).end(
            1, f"a message of 2000020 bytes is too large for the topic {topic}"
        )
        for flags in ((), KEPT):
            self.job("write", *flags, output=topic, count=1, size=5).end(1, "raise the topic's `max.message.bytes`")
        self.assertEqual(self.values(topic), [])

    def test_bad_settings(self):
        topic = self.topic()
        for config, says in (
            ({"sasl.pasword": "s3cret"}, "has no setting `sasl.pasword`"),
            ({"security.protocol": "s3cret"}, "does not take that value for `security.protocol`"),
            ({"group.id": "s3cret"}, "cannot set `group.id`"),
        ):
            job = self.job("read", input=[topic], config=config)
            job.end(2, says)
            self.assertNotIn("s3cret", job.errors())
        self.job("read", input=[topic], start="soon").end(2, "`start` must be")
        self.job("read", input=[topic], start="group").end(2, "needs a `group`")

    def test_a_checkpoint_that_is_behind_the_topic_or_ahead_of_it_is_refused(self):
        topic = self.topic()
        endless = {"output": topic, "count": 10**6, "rate": 100}
        for copy in ("older", "newer"):
            before = self.newest_checkpoint()
            job = self.job("write", *KEPT, **endless)
            self.await_checkpoint(job, before + 3)
            job.stop()
            self.copy_checkpoints(copy)
        self.job("write", "--checkpoints", "older", **endless).end(1, "has written more since this checkpoint")
        markers, admin = f"{topic}-dflow-progress", AdminClient(client_settings())
        admin.delete_topics([markers])[markers].result(60)
        while markers in admin.list_topics(timeout=60).topics:
            time.sleep(0.05)
        self.job("write", *KEPT, **endless).end(1, "has written less than its checkpoint says")
        job = self.job("write", *KEPT, "--drop-state", "out:sink", **endless)
        job.until(lambda: self.values(markers))


class Logins(WithBroker):
    def login(self, password=SERVER["KAFKA_PASSWORD"], **params):
        params = {
            "brokers": SERVER["KAFKA_SECURE_BROKERS"],
            "certificate": SERVER["KAFKA_CERTIFICATE"],
            "input": self.topic(),
            "output": self.topic(),
            **params,
        }
        return self.job("login", *KEPT, environment={"KAFKA_PASSWORD": password}, **params)

    def kept_bytes(self):
        return b"".join(path.read_bytes() for path in (self.folder / "ckpt").rglob("*") if path.is_file())

    def test_sasl_over_tls_works_and_leaves_no_trace_of_the_password(self):
        source, target, password = self.topic(), self.topic(), SERVER["KAFKA_PASSWORD"]
        self.send(source, numbered(0, 5))
        job = self.login(input=source, output=target)
        job.end(says="SASL")
        self.assertEqual(numbers(self.values(target)), list(range(5)))
        pipeline = str(HERE / "pipelines/login.dflow")
        shown = [
            self.dflow(*command, KAFKA_PASSWORD=password)
            for command in (("plan", pipeline), ("build", pipeline, "--emit", "c"), ("state", "ckpt"))
        ]
        self.assertNotIn(password.encode(), self.kept_bytes() + "".join([job.errors(), *shown]).encode())

    def test_a_param_that_config_uses_is_not_even_fingerprinted(self):
        self.job("read", *KEPT, input=[self.topic()], config={"sasl.password": "s3cret"}).end()
        self.assertIn(b"retryFor", self.kept_bytes())
        self.assertNotIn(b"config", self.kept_bytes())

    def test_refused_credentials(self):
        job = self.login("not-the-password")
        job.end(3, "refused the login: ")
        self.assertIn("Invalid username or password", job.errors())
        self.assertNotIn("not-the-password", job.errors())

    def test_an_unknown_certificate(self):
        self.finish(
            self.start(
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "ed25519",
                "-noenc",
                "-subj",
                "/CN=other",
                "-keyout",
                "key.pem",
                "-out",
                "other.pem",
            )
        )
        self.login(certificate="other.pem").end(3, "cannot set up TLS")

    def test_scram_works_or_names_the_version_at_fault(self):
        job = self.login(mechanism="SCRAM-SHA-256")
        if libversion()[1] >= 0x02060100:
            job.end()
        else:
            job.end(3, "refuses SCRAM from librdkafka before 2.6.1")
