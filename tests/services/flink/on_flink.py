"""A test that runs jobs on Flink: inside one JVM, or on the cluster of `scripts/services`."""

import json
import os
import subprocess
import time
import urllib.request
from pathlib import Path

from live import Lines, Live
from workspace import DFLOW, TIMEOUT_SECONDS

ROOT = Path(__file__).resolve().parents[3]


def variables_of(service):
    exports = subprocess.check_output([ROOT / "scripts/services", "env", service], text=True).splitlines()
    return dict(line.removeprefix("export ").split("=", 1) for line in exports)


VARIABLES = variables_of("flink")
CLUSTER = VARIABLES["FLINK_CLUSTER"]
ON_CLUSTER = ("--cluster", CLUSTER)


def ask(path, method="GET"):
    """Of the cluster's REST interface."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(f"http://{CLUSTER}/{path}", method=method)
    with opener.open(request, timeout=TIMEOUT_SECONDS) as answer:
        return json.load(answer)


def task_managers():
    return [int((Path(VARIABLES["FLINK_CONF_DIR"]) / f"taskmanager{n}.pid").read_text()) for n in (1, 2)]


def cancel_all():
    for job in ask("jobs")["jobs"]:
        if job["status"] in ("CREATED", "RUNNING", "RESTARTING"):
            ask(f"jobs/{job['id']}?mode=cancel", "PATCH")


class OnFlink(Live):
    def setUp(self):
        super().setUp()
        # The host's classes are compiled once for all tests.
        cache = Path(VARIABLES["FLINK_LIB"]).parent / "cache"
        self.environment.update(FLINK_LIB=VARIABLES["FLINK_LIB"], DFLOW_CACHE=str(cache))
        self.environment["DFLOW_CFLAGS"] = f"-Werror -O0 {os.environ.get('DFLOW_CFLAGS', '')}"
        self.addCleanup(cancel_all)
        # An earlier test may have killed one.
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while ask("overview")["taskmanagers"] != 2 and time.monotonic() < deadline:
            time.sleep(0.2)

    def run_job(self, text, *arguments, status=0, says="", **environment):
        self.put("job.dflow", text)
        return self.dflow("run", "job.dflow", "--engine", "flink", *arguments, status=status, says=says, **environment)

    def launch(self, text=None, *arguments, **environment):
        if text:
            self.put("job.dflow", text)
        self.job = self.start(DFLOW, "run", "job.dflow", "--engine", "flink", *arguments, **environment)
        self.addCleanup(self.stop_job, self.job)
        self.output, self.errors = Lines(self.job.stdout), Lines(self.job.stderr)

    def stop_job(self, job):
        """Killing dflow would leave a job on the cluster."""
        job.terminate()
        job.wait(TIMEOUT_SECONDS)

    def await_job_id(self):
        while "as job" not in (line := self.errors.next() or self.fail("the job was not submitted")):
            self.assertNotIn("error", line)
        return line.split()[-1]

    def wait_until(self, what, holds):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not holds():
            if self.job.poll() is not None:
                self.fail(f"the job ended before {what}: {self.errors.rest()}")
            self.assertLess(time.monotonic(), deadline, f"no sign of {what}")
            time.sleep(0.2)

    def committed(self, folder):
        return sorted(line for part in (self.folder / folder).glob("part-*") for line in part.read_text().splitlines())
