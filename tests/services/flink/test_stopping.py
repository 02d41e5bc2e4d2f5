"""Jobs that end while dflow is not the one to end them."""

import json
import urllib.request

from on_flink import CLUSTER, ON_CLUSTER, OnFlink, ask

JOB = """param rate: int = 100
source numbers: int = fromSequence(count: 400, rate: rate)
sink out = numbers |> map("${it}") |> toDirectory("out", lines())"""
FLAGS = (*ON_CLUSTER, "-p2", "--checkpoints", "checkpoints", "--checkpoint-every", "200ms")


class Stopping(OnFlink):
    def test_flink_stop_is_not_the_end_and_the_end_needs_no_client(self):
        self.launch(JOB, *FLAGS, "rate=1")
        job = self.await_job_id()
        self.wait_until("a commit", lambda: self.committed("out"))
        wish = json.dumps({"targetDirectory": str(self.folder / "elsewhere"), "drain": True}).encode()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        opener.open(urllib.request.Request(f"http://{CLUSTER}/jobs/{job}/stop", wish, {"Content-Type": "text/json"}))
        self.expect_end(status=143, says="stopped through Flink")
        self.assertLess(len(self.committed("out")), 400)

        self.launch(None, *FLAGS)
        self.expect_message("/elsewhere/savepoint-")
        job = self.await_job_id()
        self.job.kill()
        self.job = self.start("sleep", "infinity")
        self.wait_until("the end", lambda: ask(f"jobs/{job}")["state"] == "FINISHED")
        self.assertEqual(self.committed("out"), sorted(map(str, range(400))))
        self.run_job(JOB, *FLAGS, says="the job has already finished")
