"""Crashes of the job and of the broker. DFLOW_KAFKA_KILLS and DFLOW_KAFKA_OUTAGES say how many of each."""

import os
import random
import signal
import threading
import time
from collections import Counter

from background import service
from broker import WithBroker, client_settings, numbered, numbers
from confluent_kafka import Consumer, Producer, TopicPartition

KILLS = int(os.environ.get("DFLOW_KAFKA_KILLS", "5"))
OUTAGES = int(os.environ.get("DFLOW_KAFKA_OUTAGES", "1"))
OFTEN = ("--checkpoint-every", "50ms")
PARTITIONS = 3


class Relay(WithBroker):
    def setUp(self):
        super().setUp()
        self.topics = {name: self.topic(PARTITIONS) for name in ("input", "output", "counts")}
        self.sent, self.is_feeding = 0, True
        self.producer = Producer(client_settings(enable_idempotence=True, reconnect_backoff_max_ms=200))
        self.feeder = threading.Thread(target=self.feed)
        self.feeder.start()
        self.addCleanup(self.stop_feeding)

    def feed(self):
        while self.is_feeding:
            self.send(
                self.topics["input"],
                numbered(self.sent, self.sent + 100),
                self.producer,
                partition=lambda row: row["n"] % PARTITIONS,
            )
            self.sent += 100
            time.sleep(0.02)

    def stop_feeding(self):
        self.is_feeding = False
        self.feeder.join()

    def relay(self, *flags, checkpoints="ckpt"):
        return self.job("relay", "--checkpoints", checkpoints, *OFTEN, *flags, **self.topics)

    def freeze_in_commit(self, job):
        """Stops the job at a moment when it has a transaction open."""
        readers = [
            Consumer(client_settings(group_id="none", isolation_level=level))
            for level in ("read_committed", "read_uncommitted")
        ]
        for reader in readers:
            self.addCleanup(reader.close)

        def is_open():
            stable, end = (
                reader.get_watermark_offsets(TopicPartition(self.topics["output"], 0), 30)[1] for reader in readers
            )
            return stable < end

        def stays_open():
            job.process.send_signal(signal.SIGSTOP)
            time.sleep(0.05)
            if is_open() and not time.sleep(0.3) and is_open():
                return True
            job.process.send_signal(signal.SIGCONT)
            return False

        job.until(stays_open)

    def drain(self, job):
        self.stop_feeding()
        for name in ("output", "counts"):
            job.until(lambda name=name: len(set(numbers(self.values(self.topics[name])))) >= self.sent)
        job.stop()

    def assert_each_row_once(self, job):
        self.drain(job)
        self.assertEqual(numbers(self.values(self.topics["output"])), list(range(self.sent)))
        counted = self.values(self.topics["counts"])
        self.assertEqual(numbers(counted), list(range(self.sent)))
        seen = Counter((row["n"] % 50, row["seen"]) for row in counted)
        self.assertEqual(seen, Counter((n % 50, n // 50 + 1) for n in range(self.sent)))

    def crash_repeatedly(self, *flags):
        chance = random.Random(KILLS)
        for number in range(KILLS):
            before = self.newest_checkpoint()
            job = self.relay("-p", str(chance.randint(1, 5)), *flags)
            if number % 5 != 4:  # The rest are killed while they restore.
                self.await_checkpoint(job, before + 1)
            if number % 5 == 1 and not flags:
                self.freeze_in_commit(job)
            time.sleep(chance.uniform(0, 0.3))
            self.assertIsNone(job.process.poll(), job.errors())
            job.kill()

    def test_kills_with_changing_parallelism(self):
        self.crash_repeatedly()
        self.assert_each_row_once(self.relay())
        aborted = len(self.values(self.topics["output"], isolation="read_uncommitted")) - self.sent
        self.assertGreater(aborted, 0)

    def test_at_least_once_loses_nothing(self):
        self.crash_repeatedly("--guarantee", "at-least-once")
        self.drain(self.relay())
        self.assertEqual(set(numbers(self.values(self.topics["output"]))), set(range(self.sent)))

    def test_unaligned_checkpoints(self):
        for _ in range(2):
            job = self.relay("-p", "2", "--unaligned")
            self.freeze_in_commit(job)
            job.kill()
        self.assert_each_row_once(self.relay("-p", "2", "--unaligned"))

    def test_what_was_held_for_exactly_once_is_sent_by_a_run_that_is_at_least_once(self):
        job = self.relay()
        self.freeze_in_commit(job)
        job.kill()
        self.assert_each_row_once(self.relay("--guarantee", "at-least-once"))

    def test_an_old_copy_that_wakes_is_fenced(self):
        for is_in_commit in (True, False):
            before = self.newest_checkpoint()
            old = self.relay()
            self.await_checkpoint(old, before + 2)
            if is_in_commit:
                self.freeze_in_commit(old)
            old.process.send_signal(signal.SIGSTOP)
            time.sleep(0.2)
            # The old copy holds the lock on its folder, so the new one gets a copy, as on another machine.
            self.copy_checkpoints("moved")
            new = self.relay("-p", "3", checkpoints="moved")
            self.await_checkpoint(new, self.newest_checkpoint() + 2, "moved")
            old.process.send_signal(signal.SIGCONT)
            old.end(1, "a newer copy of this job has taken over")
            new.stop()
            (self.folder / "ckpt").rename(self.folder / f"fenced-{is_in_commit}")
            (self.folder / "moved").rename(self.folder / "ckpt")
        self.assert_each_row_once(self.relay())

    def test_the_broker_crashes_in_mid_commit(self):
        """Meanwhile, jobs that were told not to wait so long give up."""
        job = self.relay()
        self.addCleanup(service, "revive", "kafka")
        for _ in range(OUTAGES):
            source, target = self.topic(), self.topic()
            self.send(source, numbered(0, 1))
            reader = self.job("follow", input=[source], retryFor="5s")
            writer = self.job("write", *OFTEN, output=target, count=10**6, rate=100, retryFor="5s")
            reader.await_rows(1)
            writer.until(lambda target=target: self.kcat(target, "-c", "1"))
            self.freeze_in_commit(job)
            service("kill", "kafka")
            job.process.send_signal(signal.SIGCONT)
            reader.end(3, f"cannot read the topic {source}")
            writer.end(3, f"cannot write the topic {target}")
            service("revive", "kafka")
            self.await_checkpoint(job, self.newest_checkpoint() + 3)
        self.assert_each_row_once(job)
