"""Each kind of trouble is provoked, and must be named. The jobs of one test run side by side, to save time."""

from background import Job
from watched import MARKUP_KEY, MARKUP_NAME, WithWatchers, built


class Findings(WithWatchers):
    def test_a_slow_sink(self):
        watcher = self.watch_with_unread_output("keys", "rate=1000000", "-p2")
        told = watcher.await_event("bottleneck", name="out")
        self.assertRegex(told["message"], r"keys\.dflow:\d+: the sink `out` is the bottleneck: it is busy \d+% of the")
        self.assertEqual(watcher.metric("dflow_diagnosis", kind="bottleneck"), [1])
        status = watcher.status()
        self.assertEqual([(each["kind"], each["name"]) for each in status["findings"]], [("bottleneck", "out")])
        self.assertGreater(status["stages"][-1]["busy"], 0.9)
        self.assertGreater(watcher.metric("dflow_stage_busy_seconds_total", name="out")[0], 1)
        if status["threads"] > 1:
            watcher.job.until(lambda: watcher.status()["stages"][0]["blocked"] > 0.9)
            self.assertGreater(watcher.metric("dflow_stage_blocked_seconds_total", name="numbers")[0], 1)

    def test_a_silent_split(self):
        self.put("in/busy.csv", "second\n1\n100\n")
        self.put("in/silent\x1b[0m.csv", "second\n2\n")
        self.put("alone/a.csv", "second\n1\n")
        plain = Job(self, [built("windows"), "--quiet", "rejects=bad1"])
        watcher, alone = self.watch("windows"), self.watch("windows", "input=alone", "rejects=bad2")

        told = watcher.await_event("held_watermark", level="warning", name="rows", split="in/silent\\x1b[0m.csv")
        self.assertRegex(told["message"], r"back at 1970-01-01T00:00:02Z, so `counts` waits: .* is 1m38s ahead")
        self.assertEqual(watcher.metric("dflow_diagnosis", kind="held_watermark"), [1])
        plain.until(lambda: "in/silent\\x1b[0m.csv holds the watermark back" in plain.errors())
        alone.await_event("quiet_input", level="info", split="alone/a.csv")
        self.assertEqual(alone.events("held_watermark"), [])

        self.assertEqual(watcher.job.rows(), [])
        self.append("in/silent\x1b[0m.csv", "100\n")
        self.assertEqual(watcher.job.await_rows(1), [{"n": 2}])
        watcher.await_metric("dflow_diagnosis", [0], kind="held_watermark")
        self.assertEqual(len(watcher.events("held_watermark")), 1)

    def test_a_hot_key(self):
        even = self.watch("keys", "-p4", "rate=5000")
        watcher = self.watch("keys", "-p4", "rate=5000", "hot=7")
        told = watcher.await_event("hot_key", name=MARKUP_NAME)
        self.assertEqual(told["key"], '"' + MARKUP_KEY.replace('"', '\\"') + '"')
        self.assertRegex(told["message"], r"gets \d+% of its input under that key, all on one of its 4 instances")
        self.assertEqual(watcher.metric("dflow_diagnosis", kind="hot_key"), [1])
        self.assertEqual(even.events("hot_key"), [])
