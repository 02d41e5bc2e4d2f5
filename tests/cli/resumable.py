"""Tests of a job that is stopped part of the way through, and started again."""

import json
import signal
import time

from live import Live
from workspace import TIMEOUT_SECONDS

COUNT = 3000
# By default it takes no time.
NUMBERS = f"""param rate: int = 1_000_000_000
job {{ checkpoints: "ck", checkpointEvery: 20ms }}
source numbers: int = fromSequence(count: {COUNT}, rate: rate)
sink copy = numbers |> toDirectory("out", json())
"""
TOTALS = """sink totals = numbers |> map({ n: it }) |> keyBy(.n % 3) |> aggregate({ rows: count() })
  |> toFile("totals.csv", csv(header: false), orderBy: .key)
"""
ALL_TOTALS = "0,1000\n1,1000\n2,1000\n"


class Resumable(Live):
    def run_job(self, *arguments, status=0, says="", **environment):
        return self.finish(self.start("./job", *arguments, **environment), status, says)

    def wait_for(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            self.assertIsNone(self.job.poll(), "the job has ended")
            time.sleep(0.01)

    def checkpoints(self):
        return sorted(int(path.parent.name.split("-")[1]) for path in self.folder.glob("ck/*/manifest"))

    def committed(self):
        parts = self.folder.glob("out/**/part-*")
        return sorted(json.loads(line) for path in parts for line in path.read_text().splitlines())

    def begin(self, *arguments, text=None):
        """Starts it slowly, and waits until it has committed something and taken a few checkpoints."""
        rows, newest = len(self.committed()), max(self.checkpoints(), default=0)
        self.launch(text, "rate=30", *arguments)
        self.wait_for(lambda: len(self.committed()) > rows + 3 and max(self.checkpoints(), default=0) > newest + 2)

    def stop(self, how=signal.SIGTERM):
        self.job.send_signal(how)
        self.job.wait(TIMEOUT_SECONDS)

    def assert_each_row_once(self):
        self.assertEqual(self.committed(), list(range(COUNT)))
        self.assertEqual([path.name for path in self.folder.glob("out/**/.*")], [".dflow-lock"])

    def assert_finishes(self, *arguments, says="resuming from ck/checkpoint-"):
        self.run_job(*arguments, says=says)
        self.assert_each_row_once()
        self.assertEqual((self.folder / "totals.csv").read_text(), ALL_TOTALS)
