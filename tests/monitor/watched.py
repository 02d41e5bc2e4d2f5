"""Jobs that are watched from outside: through their log in JSON, and over HTTP."""

import http.client
import json
import re
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from background import PATIENCE_SECONDS, ROOT, Job, WithJobs, program, rows_of

HERE = Path(__file__).resolve().parent
MARKUP_NAME = "<i>seen</i>"
MARKUP_KEY = "<img src=x onerror=\"document.title='run'\">"
WATCHED = ("--http", "0", "--log-format", "json")


def built(name):
    return program(HERE / f"pipelines/{name}.dflow")


class Watcher:
    """Looks at a job that was started with WATCHED."""

    def __init__(self, job):
        self.job = job
        job.test.addCleanup(lambda: job.test.assertNotIn("Sanitizer", job.errors()))  # A killed job has no exit status.
        self.url = self.await_event("listening")["url"]
        self.port = urlsplit(self.url).port

    def events(self, name=None):
        return [each for each in rows_of(self.job.errors().rpartition("\n")[0]) if name in (None, each["event"])]

    def await_event(self, event, **fields):
        def found():
            return [each for each in self.events(event) if fields.items() <= each.items()]

        self.job.until(found)
        return found()[0]

    def request(self, path, method="GET", **options):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path, **options)
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def status(self):
        return json.loads(self.request("/status.json")[1])

    def metric(self, metric, **labels):
        """The values of the series that have those labels."""
        series = re.findall(rf"^{metric}(\{{.*\}})? (\S+)$", self.request("/metrics")[1], re.MULTILINE)
        wanted = [f"{name}={json.dumps(str(value))}" for name, value in labels.items()]
        return [float(value) for found, value in series if all(label in found for label in wanted)]

    def await_metric(self, metric, values, **labels):
        self.job.until(lambda: self.metric(metric, **labels) == values)

    def lint_metrics(self):
        """Returns the names of the metrics."""
        text = self.request("/metrics")[1]
        lint = subprocess.run(
            [ROOT / "scripts/promtool", "check", "metrics"], input=text, text=True, capture_output=True
        )
        self.job.test.assertEqual(lint.returncode, 0, lint.stdout + lint.stderr + text)
        return set(re.findall(r"^# TYPE (\w+)", text, re.MULTILINE))


class WithWatchers(WithJobs):
    def watch(self, name, *arguments):
        return Watcher(Job(self, [built(name), *WATCHED, *arguments]))

    def watch_with_unread_output(self, name, *arguments):
        """Its standard output is a pipe that nobody reads."""
        script = 'mkfifo unread && exec "$@" 1<>unread'
        return Watcher(Job(self, ["sh", "-c", script, "sh", built(name), *WATCHED, *arguments]))

    def append(self, name, text):
        with (self.folder / name).open("a") as file:
            file.write(text)
