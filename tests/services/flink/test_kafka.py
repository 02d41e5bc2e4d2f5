"""Kafka's partitions shared out among readers on a cluster. These need `scripts/services up kafka` too."""

import os
import signal
import sys

from on_flink import ON_CLUSTER, ROOT, OnFlink, ask, task_managers

sys.path.append(str(ROOT / "tests/services/kafka"))
from broker import BROKERS, WithBroker

SOURCE = """param brokers: string
param from: string
param to: string = "unused"
source events: { n: int, ts: timestamp } = fromKafka(brokers, from, json(), group: from)"""


class Partitions(OnFlink, WithBroker):
    def test_each_message_is_committed_once_across_a_kill_and_a_change_of_parallelism(self):
        source, sink = self.topic(4), self.topic(2)
        flags = (*ON_CLUSTER, f"brokers={BROKERS}", f"from={source}", f"to={sink}")
        flags += ("--checkpoints", "checkpoints", "--checkpoint-every", "300ms")

        def send(first):
            self.send(
                source, [{"n": n, "ts": 0} for n in range(first, first + 4000)], partition=lambda row: row["n"] % 4
            )

        def await_rows(count):
            self.wait_until(f"{count} rows", lambda: len(self.values(sink)) >= count)

        send(0)
        self.launch(
            f"""{SOURCE}
            sink out = events |> keyBy(.n % 8) |> running({{ seen: count() }}) |> map({{ .n, .seen }})
              |> toKafka(brokers, to, json())""",
            *flags,
            "-p3",
        )
        job = self.await_job_id()
        await_rows(4000)
        send(4000)
        os.kill(task_managers()[1], signal.SIGKILL)
        self.wait_until("a restore", lambda: ask(f"jobs/{job}/checkpoints")["counts"]["restored"])
        send(8000)
        await_rows(12_000)
        self.job.terminate()
        self.expect_end(status=143)

        send(12_000)
        self.launch(None, *flags, "-p2")
        await_rows(16_000)
        self.wait_until("the group's offsets", lambda: self.group_offsets(source, source, 4) == [4000] * 4)
        self.job.terminate()
        self.expect_end(status=143)
        rows = sorted((row["n"], row["seen"]) for row in self.values(sink))
        self.assertTrue(rows == [(n, n // 8 + 1) for n in range(16_000)], f"{len(rows)} rows")

    def test_readers_keep_one_watermark_with_idle_partitions_and_with_none(self):
        source = self.topic(2)
        self.send(source, [{"n": 0, "ts": 1000}, {"n": 1, "ts": 25_000}], partition=0)
        self.send(source, [{"n": 2, "ts": 2000}], partition=1)
        self.launch(
            f"""{SOURCE} |> eventTime(.ts, lag: 0s, idle: 1s)
            let windows = events |> window(tumbling(10s))
            sink counts = windows |> aggregate({{ rows: count() }}) |> map("${{.rows}} rows") |> print(lines())
            sink stragglers = late(windows) |> map("${{.n}} is late") |> print(lines())""",
            *(*ON_CLUSTER, "-p3", f"brokers={BROKERS}", f"from={source}"),
        )
        self.expect("2 rows")
        # Its window has closed, though its own partition has not come that far.
        self.send(source, [{"n": 3, "ts": 3000}], partition=1)
        self.expect("3 is late")
        self.job.terminate()
        self.expect_end(status=143)
