"""`dflow_kafka_lag_records`."""

from background import Job, program
from broker import BROKERS, WithBroker, numbered, pipeline
from watched import WATCHED, Watcher

LAG = "dflow_kafka_lag_records"


class Lag(WithBroker):
    def test_it_grows_while_the_job_is_held_up_and_falls_to_nothing(self):
        topic = self.topic(2)
        self.send(topic, numbered(0, 10), partition=1)
        command = [program(pipeline("follow")), *WATCHED, "-p2", f"brokers={BROKERS}", f'input=["{topic}"]']
        script = 'mkfifo rows && exec "$@" 1<>rows'
        watcher = Watcher(Job(self, ["sh", "-c", script, "sh", *command]))
        watcher.await_metric("dflow_records_in_total", [10])
        watcher.await_metric(LAG, [0, 0], topic=topic, name="rows")

        self.send(topic, numbered(0, 400_000), partition=0)
        watcher.await_event("bottleneck", name="out")
        self.send(topic, numbered(0, 1000), partition=0)

        def all_are_read_or_lag():
            status = watcher.status()
            return status["read"] < 200_000 and status["read"] + status["stages"][0]["kafka_lag"] == 401_010

        watcher.job.until(all_are_read_or_lag)
        self.assertEqual(watcher.metric(LAG, partition=1), [0])
        self.assertIn(LAG, watcher.lint_metrics())

        Job(self, ["cat", "rows"])
        watcher.await_metric("dflow_records_out_total", [401_010])
        watcher.await_metric(LAG, [0, 0])
