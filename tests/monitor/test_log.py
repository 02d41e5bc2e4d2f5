"""The summary, and logs as JSON."""

import gzip
import signal
from datetime import datetime

from background import rows_of
from watched import WithWatchers, built

NUMBERS = "n\n" + "".join(f"{n}\n" for n in range(3000))


class Log(WithWatchers):
    def messages(self, *command, status=0, **environment):
        job = self.start(*command, **environment)
        errors = job.communicate()[1].decode()
        self.assertEqual(job.returncode, status, errors)
        return errors

    def test_the_summary_counts_each_row_once_at_any_parallelism(self):
        self.put("in.csv.gz", gzip.compress(NUMBERS.encode()))
        for parallelism in ("-p1", "-p3"):
            said = self.messages(built("copy"), "input=in.csv.gz", parallelism, DFLOW_CHUNK_BYTES="256")
            self.assertRegex(said, r"(?m)^finished in \S+: 3,000 rows read, 1,500 written, 0 late, 0 rejected\n\Z")
        self.assertEqual(self.messages(built("copy"), "input=in.csv.gz", "--quiet"), "")

    def test_a_closed_pipe_ends_the_job_without_a_word(self):
        job = self.start(built("keys"), "rate=10000000")
        job.stdout.readline()
        job.stdout.close()
        self.assertEqual(job.wait(), 0)
        self.assertNotRegex(job.stderr.read().decode(), "error|warning|rows read")

    def test_warnings_the_summary_and_the_stop_are_json(self):
        self.put("in/a.csv", "second\n1\n25\n2\nnone\n")
        watcher = self.watch("windows")
        watcher.job.await_rows(1)
        watcher.await_metric("dflow_records_out_total", [1, 1])
        watcher.job.stop()
        [late], [summary], last = watcher.events("message"), watcher.events("summary"), watcher.events()[-1]
        self.assertEqual(late["level"], "warning")
        self.assertIn("1 late row was left out", late["message"])
        self.assertEqual([summary[name] for name in ("read", "written", "late", "rejected")], [3, 2, 1, 1])
        self.assertEqual([last[name] for name in ("level", "event", "exit_status")], ["info", "exit", 143])
        self.assertIsNotNone(datetime.fromisoformat(last["time"].replace("Z", "+00:00")).tzinfo)

    def test_failures_are_json_whatever_bytes_they_quote(self):
        [usage] = rows_of(self.messages(built("copy"), "--quite", "--log-format=json", status=2))
        self.assertEqual((usage["level"], usage["exit_status"]), ("error", 2))
        self.assertIn("did you mean `--quiet`?", usage["message"])
        [odd] = rows_of(self.messages(built("copy"), b'a"\n\xff=1', "--log-format", "json", status=2))
        self.assertIn('unknown param `a"\n\\xff`', odd["message"])

    def test_a_supervisor_speaks_json_too(self):
        said = rows_of(self.messages(built("copy"), "input=absent", "--restarts=1", "--log-format=json", status=3))
        self.assertEqual([each["level"] for each in said], ["error", "warning", "error", "warning"])
        self.assertIn("has no restart left", said[-1]["message"])

    def test_a_quiet_job_still_says_where_it_listens_and_why_it_stopped(self):
        watcher = self.watch("keys", "--quiet")
        watcher.job.await_rows(1)
        watcher.job.process.send_signal(signal.SIGINT)
        watcher.job.end(130)
        self.assertEqual([each["event"] for each in watcher.events()], ["listening", "exit"])
