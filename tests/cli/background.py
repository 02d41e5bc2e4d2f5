"""Jobs that run in the background of a test, beside the servers of `scripts/services`."""

import json
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from functools import cache
from pathlib import Path

from workspace import DFLOW, Workspace

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 90

programs = tempfile.TemporaryDirectory()


def service(command, name):
    return subprocess.run(
        [ROOT / "scripts/services", command, name], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def variables_of(name):
    return dict(line.removeprefix("export ").split("=", 1) for line in service("env", name).splitlines())


@cache
def program(pipeline):
    built = Path(tempfile.mkdtemp(dir=programs.name)) / pipeline.stem
    subprocess.run([DFLOW, "build", pipeline.name, "-o", built], cwd=pipeline.parent, check=True)
    return built


def rows_of(text):
    return [json.loads(line) for line in text.splitlines()]


class Job:
    """A running job, whose output and messages go to files."""

    def __init__(self, test, command, **environment):
        self.test = test
        stem = test.folder / uuid.uuid4().hex
        self.output_file, self.errors_file = stem.with_suffix(".out"), stem.with_suffix(".err")
        with self.output_file.open("w") as output, self.errors_file.open("w") as errors:
            self.process = subprocess.Popen(
                command, cwd=test.folder, env={**test.environment, **environment}, stdout=output, stderr=errors
            )
        test.addCleanup(self.kill)

    def errors(self):
        return self.errors_file.read_text()

    def rows(self):
        return rows_of(self.output_file.read_text().rpartition("\n")[0])

    def kill(self):
        self.process.kill()
        self.process.wait()

    def until(self, holds):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds():
            self.test.assertIsNone(self.process.poll(), self.errors())
            self.test.assertLess(time.monotonic(), deadline, f"it never came to pass: {self.errors()}")
            time.sleep(0.05)

    def await_rows(self, count):
        self.until(lambda: len(self.rows()) >= count)
        return self.rows()

    def end(self, status=0, says=""):
        code = self.process.wait(PATIENCE_SECONDS)
        self.test.assertEqual(128 - code if code < 0 else code, status, self.errors())
        self.test.assertIn(says, self.errors())
        return self.rows()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.end(143)


class WithJobs(Workspace):
    def start_job(self, pipeline, *flags, environment=None, **params):
        """Builds the pipeline at that path, unless an earlier test has."""
        words = [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in params.items()]
        return Job(self, [program(pipeline), *flags, *words], **(environment or {}))

    def await_checkpoint(self, job, after=0, folder="ckpt"):
        job.until(lambda: self.newest_checkpoint(folder) > after)

    def newest_checkpoint(self, folder="ckpt"):
        return max(
            (int(path.parent.name.split("-")[1]) for path in (self.folder / folder).glob("checkpoint-*/manifest")),
            default=0,
        )

    def copy_checkpoints(self, name):
        shutil.copytree(self.folder / "ckpt", self.folder / name)
