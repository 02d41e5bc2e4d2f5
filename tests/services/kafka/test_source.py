"""`fromKafka`."""

import json
import time
import uuid

from background import program, rows_of
from broker import BROKERS, HERE, WithBroker, numbered, numbers, pipeline

KEPT = ("--checkpoints", "ckpt", "--checkpoint-every", "100ms")
LOOKS_OFTEN = {"topic.metadata.refresh.interval.ms": "200"}


def times(first, last, step=1000):
    return [{"ts": ts} for ts in range(first, last, step)]


class Starts(WithBroker):
    def test_all_partitions_of_all_topics_are_read_at_any_parallelism(self):
        topics = [self.topic(3), self.topic(2), self.topic()]
        self.send(topics[0], numbered(0, 30000), partition=lambda row: row["n"] % 3)
        self.send(topics[1], numbered(30000, 30010), partition=1)
        for parallelism, chunk_bytes in (("1", "200000"), ("3", "64")):
            job = self.job(
                "read", "-p", parallelism, input=[*topics, topics[0]], environment={"DFLOW_CHUNK_BYTES": chunk_bytes}
            )
            self.assertEqual(numbers(job.end()), list(range(30010)))

    def test_it_takes_the_config_of_a_sink_of_large_messages(self):
        topic = self.topic()
        self.send(topic, numbered(0, 1))
        self.assertEqual(self.job("read", input=[topic], config={"message.max.bytes": "20000000"}).end(), [{"n": 0}])

    def test_a_time_starts_at_the_first_message_that_late(self):
        topic, base = self.topic(2, retention_ms=-1), 1767225600000
        self.send(topic, numbered(0, 10), partition=0, timestamp=lambda row: base + row["n"] * 1000)
        self.send(topic, numbered(10, 12), partition=1, timestamp=base)
        self.assertEqual(numbers(self.job("read", input=[topic], start="2026-01-01T00:00:07Z").end()), [7, 8, 9])

    def test_offsets_are_committed_to_the_group_and_can_be_started_from(self):
        topic, group = self.topic(2), uuid.uuid4().hex
        self.send(topic, numbered(0, 5), partition=0)
        self.assertEqual(numbers(self.job("read", input=[topic], start="group", group=group).end()), list(range(5)))
        self.assertEqual(self.group_offsets(group, topic, 2), [5, 0])

        self.send(topic, numbered(5, 8), partition=1)
        job = self.job("follow", *KEPT, input=[topic], start="group", group=group)
        job.until(lambda: self.group_offsets(group, topic, 2) == [5, 3])
        self.assertEqual(numbers(job.stop()), [5, 6, 7])

    def test_without_checkpoints_a_bounded_job_commits_only_with_its_output_and_verify_never(self):
        topic = self.topic()
        self.send(topic, numbered(0, 5))
        self.job("batch", "--checkpoint-every", "20ms", input=topic, failsAt=4).end(1, "division by zero")
        verify = ("verify", HERE / "pipelines/batch.dflow", "--engines", "native,native")
        self.assertRegex(self.dflow(*verify, f"brokers={BROKERS}", f"input={topic}"), r"out +5 +5")
        self.job("batch", input=topic).end()
        self.assertEqual(numbers(rows_of((self.folder / "out.jsonl").read_text())), list(range(5)))
        self.assertEqual(self.group_offsets(topic, topic, 1), [5])

    def test_a_job_started_at_latest_gets_what_reached_an_empty_partition_while_it_was_down(self):
        topic, rarely = self.topic(2), ("--checkpoints", "ckpt", "--checkpoint-every", "1h")
        self.send(topic, numbered(0, 3), partition=0)
        job = self.job("follow", *rarely, input=[topic], start="latest")
        self.await_checkpoint(job)
        job.kill()
        self.send(topic, numbered(3, 5), partition=0)
        self.send(topic, numbered(5, 7), partition=1)
        job = self.job("follow", *rarely, input=[topic], start="latest")
        job.await_rows(4)
        self.assertEqual(numbers(job.stop()), [3, 4, 5, 6])

    def test_a_partition_added_later_is_read_from_its_beginning(self):
        topic = self.topic()
        job = self.job("follow", *KEPT, input=[topic], start="latest", config=LOOKS_OFTEN)
        self.await_checkpoint(job)
        self.grow(topic, 2)
        self.send(topic, numbered(0, 3), partition=1)
        job.await_rows(3)
        self.assertEqual(numbers(job.stop()), [0, 1, 2])

        self.grow(topic, 3)
        self.send(topic, numbered(3, 5), partition=2)
        job = self.job("follow", *KEPT, input=[topic], start="latest")
        job.await_rows(2)
        self.assertEqual(numbers(job.stop()), [3, 4])

    def test_the_right_side_of_a_lookup_is_read_to_its_present_end_first(self):
        rows, names = self.topic(), self.topic(3)
        self.send(names, numbered(0, 60000), partition=lambda row: row["n"] % 2)
        self.send(rows, numbered(59998, 60001))
        found = self.job("enrich", *KEPT, input=rows, names=names).await_rows(3)
        self.assertEqual({row["n"]: row["known"] for row in found}, {59998: True, 59999: True, 60000: False})


class Bounds(WithBroker):
    def test_it_ends_though_the_last_offsets_are_markers_and_skips_what_is_not_committed(self):
        topic, producer = self.topic(), self.open_transaction()
        self.send(topic, numbered(0, 3), producer)
        producer.commit_transaction()
        self.await_committed(topic, 3)
        self.assertEqual(numbers(self.job("read", input=[topic]).end()), [0, 1, 2])
        producer.begin_transaction()
        self.send(topic, numbered(3, 6), producer)
        producer.abort_transaction()
        self.assertEqual(numbers(self.job("read", input=[topic]).end()), [0, 1, 2])
        producer.begin_transaction()
        self.send(topic, numbered(6, 9), producer)
        self.assertEqual(numbers(self.job("read", input=[topic]).end()), [0, 1, 2])
        producer.abort_transaction()

    def test_the_bound_is_that_of_the_first_start(self):
        topic = self.topic()
        self.send(topic, numbered(0, 100000))
        blocked = self.start(
            program(pipeline("read")), "--checkpoints", "ckpt", f"brokers={BROKERS}", f'input=["{topic}"]'
        )
        blocked.stdout.readline()
        blocked.kill()
        blocked.wait()
        self.send(topic, numbered(100000, 100010))
        self.assertEqual(numbers(self.job("read", "--checkpoints", "ckpt", input=[topic]).end()), list(range(100000)))


class Time(WithBroker):
    def test_the_slowest_partition_holds_the_watermark(self):
        topic = self.topic(2)
        self.send(topic, times(0, 10000), partition=0)
        self.send(topic, times(0, 3000), partition=1)
        job = self.job("windows", input=topic)
        job.await_rows(2)
        self.send(topic, times(3000, 6000), partition=1)
        job.await_rows(5)
        self.assertEqual([row.get("n") for row in job.stop()], [2] * 5)

    def test_an_idle_partition_does_not(self):
        topic = self.topic(2)
        self.send(topic, times(0, 4000), partition=0)
        job = self.job("windows", input=topic, idle="200ms")
        job.await_rows(3)
        self.send(topic, times(0, 1000), partition=1)
        self.assertEqual(job.await_rows(4)[3], {"late": "1970-01-01T00:00:00Z"})

    def test_back_pressure_does_not_make_a_partition_idle(self):
        topic, count = self.topic(2), 60000
        self.send(topic, times(0, count + 1, 1), partition=0)
        self.send(topic, times(0, count + 1, 1), partition=1)
        job = self.start(
            program(pipeline("pressed")), "-p", "2", f"brokers={BROKERS}", f"input={topic}", DFLOW_CHUNK_BYTES="4096"
        )
        results = []
        for number, line in enumerate(job.stdout):
            if number % 25000 == 0:
                time.sleep(0.4)
            if b'"ts"' not in line:
                results.append(json.loads(line).get("n"))
            if len(results) == count // 1000:
                break
        self.assertEqual(results, [2000] * (count // 1000))


class Messages(WithBroker):
    def test_fields_come_from_the_message(self):
        topic = self.topic(2, retention_ms=-1)
        self.send(
            topic,
            [{"n": 1, "_offset": 99, "text": "a"}],
            partition=1,
            key="k",
            timestamp=1767225600500,
            headers=[("h", "1"), ("e", None), ("h", "2")],
        )
        self.send(topic, [b'{\n  "n": 2\n}\n'], partition=1, timestamp=1000)
        shared = {"_topic": topic, "_partition": 1}
        self.assertEqual(
            self.job("envelopes", input=[topic]).end(),
            [
                {
                    "_key": "k",
                    "n": 1,
                    "_headers": {"e": "", "h": "2"},
                    "text": "a",
                    "_timestamp": "2026-01-01T00:00:00.500Z",
                    "_offset": 0,
                    **shared,
                },
                {
                    "_key": None,
                    "n": 2,
                    "_headers": {},
                    "text": None,
                    "_timestamp": "1970-01-01T00:00:01Z",
                    "_offset": 1,
                    **shared,
                },
            ],
        )

    def test_each_message_is_one_value_and_the_unreadable_go_to_rejected(self):
        topic = self.topic()
        values = [
            {"n": 0},
            b'{"n":',
            b"1}",
            b"",
            b'{"n":4}\n{"n":4}',
            {"n": "x"},
            None,
            b'{"n":7,"text":"\xff"}',
            b' {"n":8} ',
            {"n": 9},
        ]
        self.send(topic, values)
        self.send(topic, [{"n": 10}], key=b"\xff")
        rows = self.job("envelopes", input=[topic]).end()
        self.assertEqual([(row["n"], row["_offset"]) for row in rows if "n" in row], [(0, 0), (8, 8), (9, 9)])
        rejected = {
            row["position"].removeprefix(f"topic {topic}, partition 0, offset "): row for row in rows if "raw" in row
        }
        self.assertEqual(list(rejected), ["1", "2", "3", "4", "5", "6", "7", "10"])
        self.assertEqual(rejected["2"]["raw"], "1}")
        self.assertIn("tombstone", rejected["6"]["reason"])
        self.assertIn("`_key`", rejected["10"]["reason"])

    def test_an_unreadable_message_is_named_by_topic_partition_and_offset(self):
        topic, producer = self.topic(2), self.open_transaction()
        self.send(topic, numbered(0, 3), producer, partition=1)
        producer.commit_transaction()
        producer.begin_transaction()
        self.send(topic, [{"n": 3}, {"n": "x"}], producer, partition=1)
        producer.commit_transaction()
        self.await_committed(topic, 5)
        self.job("read", input=[topic]).end(1, f"topic {topic}, partition 1, offset 5: ")

    def test_csv_and_lines_in_and_out(self):
        topic, cells, copies = self.topic(), self.topic(), self.topic()
        values = [b'1,"a,\nb"', b"2,\r\n", b"3", b"4,a\n5,b", b""]
        self.send(topic, values)
        rejected = self.job("texts", input=topic, cells=cells, copies=copies).end()
        self.assertEqual([row["raw"] for row in rejected], ["3", "4,a\n5,b", ""])
        self.assertEqual(
            [(each["key"], each["payload"]) for each in self.messages(cells)],
            [('{"n":1,"text":"a,\\nb"}', '1;"a,\nb"'), ('{"n":2,"text":null}', "2;")],
        )
        self.assertEqual([each["payload"].encode() for each in self.messages(copies)], values)

    def test_a_tombstone_deletes_its_key(self):
        topic = self.topic()
        for key, value in (("a", {"n": 1}), ("b", {"n": 2}), ("a", None), ("c", None), ("b", None), ("b", {"n": 3})):
            self.send(topic, [value], key=key)
        self.assertEqual(self.job("final_table", input=topic).end(), [{"_key": "b", "n": 3}])
