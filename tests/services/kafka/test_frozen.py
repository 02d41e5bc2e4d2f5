"""The frozen checkpoint of `fromKafka` and `toKafka`."""

import json

from broker import BROKERS, WithBroker
from frozen import Frozen

# For each run of the job, the partition and the row of each message.
RUNS = [
    [(0, {"id": 1, "name": "a"}), (1, {"id": 2, "name": "b"})],
    [(0, {"id": 1, "name": None}), (0, {"id": 3, "name": "c"})],
    [(0, {"id": 4, "name": "d"}), (1, {"id": 2, "name": "e"})],
]
EARLY = {"id": 0, "name": "early"}
SINKS = ("copies", "named")


class Kafka(Frozen, WithBroker):
    JOB = "kafka"

    def setUp(self):
        super().setUp()
        markers = [f"{sink}-dflow-progress" for sink in SINKS]
        for name in ("rows", "early", *SINKS, *markers):
            topic = self.topic(2 if name == "rows" else 1, f"frozen-{name}", retention_ms=-1)
            self.addCleanup(self.delete, topic)
        self.send("frozen-early", [EARLY])

    def send_run(self, run, timestamp=1_000_000):
        for partition, row in run:
            self.send("frozen-rows", [row], partition=partition, key=f"{row['id']}", timestamp=timestamp)

    def run_for(self, count):
        job = self.frozen_job(brokers=BROKERS)
        job.await_rows(count)
        return job.stop()

    def make(self, scene):
        for run, count in zip(RUNS, (3, 2)):
            self.send_run(run)
            self.run_for(count)

    def written(self, sink, count):
        self.await_committed(f"frozen-{sink}", count)
        return [(each["key"], json.loads(each["payload"] or "null")) for each in self.messages(f"frozen-{sink}")]

    def resume(self):
        """The first run's parcels have arrived, and the second's have not."""
        for sink in SINKS:
            state = self.state(f"{sink}:sink")
            self.send(state["marker_topic"], [b"1"], key=state["id"])
        self.send_run(RUNS[0], timestamp=2_000_000)
        self.frozen_job(brokers=BROKERS).end(1, "partition 1 has another message at offset 0")
        self.delete("frozen-rows")
        self.topic(2, "frozen-rows", retention_ms=-1)
        for run in RUNS:
            self.send_run(run)
        self.send("frozen-early", [{"id": -1, "name": "past the bound"}])
        self.assertCountEqual(self.run_for(2), [row for _, row in RUNS[2]])
        self.assertCountEqual(self.written("copies", 4), [(row["name"], row) for _, row in RUNS[1] + RUNS[2]])
        named = [(f"{row['id']}", row if row["name"] else None) for _, row in RUNS[1] + RUNS[2]]
        self.assertCountEqual(self.written("named", 3), named)
