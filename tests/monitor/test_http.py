"""`--http`."""

import os
import re
import signal
import socket
import time
from pathlib import Path

from background import ROOT
from watched import MARKUP_NAME, WithWatchers, built

KEPT = ("--checkpoints", "ckpt", "--checkpoint-every", "50ms")


def documented_metrics():
    return set(re.findall(r"`(dflow_\w+)`", (ROOT / "docs/monitoring.md").read_text()))


class Routes(WithWatchers):
    def test_it_only_reads_and_only_for_loopback(self):
        watcher = self.watch("keys")
        self.assertRegex(watcher.url, r"^http://127\.0\.0\.1:[1-9]\d*/$")
        self.assertEqual(watcher.request("/healthz"), (200, "ok\n"))
        self.assertEqual(watcher.request("/metrics", "HEAD"), (200, ""))
        self.assertEqual(watcher.request("/nothing")[0], 404)
        for method in ("POST", "PUT", "DELETE"):
            self.assertEqual(watcher.request("/metrics", method)[0], 405)
        for host in ("localhost", "LOCALHOST:1", f"127.0.0.1:{watcher.port}", "[::1]:80"):
            self.assertEqual(watcher.request("/status.json", headers={"Host": host})[0], 200, host)
        for host in (
            "other.example",
            "localhost.example",
            "127.0.0.1.example:80",
            "localhost:x",
            "[::1",
            "",
            "a" * 999,
        ):
            self.assertEqual(watcher.request("/status.json", headers={"Host": host})[0], 403, host)

    def test_a_client_that_stalls_holds_up_neither_others_nor_the_end(self):
        watcher = self.watch("keys")
        with socket.create_connection(("127.0.0.1", watcher.port)) as client:
            client.sendall(b"GET /metr")
            self.assertEqual(watcher.request("/healthz")[0], 200)
            watcher.job.await_rows(1)
            watcher.job.stop()

    def test_a_wrong_or_taken_address_is_refused_before_anything_runs(self):
        for address in ("localhost", "65536", "127.0.0.1:", "::1:80", "[::1", "-1"):
            self.finish(self.start(built("keys"), "--http", address), 2, "takes PORT or HOST:PORT")
        with socket.create_server(("127.0.0.1", 0)) as holder:
            port = holder.getsockname()[1]
            for address in (f"{port}", f":{port}", f"127.0.0.1:{port}"):
                job = self.start(built("keys"), "--http", address, "--restarts=1000")
                self.assertEqual(self.finish(job, 3, f"`--http {address}`: the port is taken"), "")

    def test_the_port_outlasts_a_crash_under_a_supervisor(self):
        watcher = self.watch("keys", "--restarts=2")
        self.assertEqual(watcher.metric("dflow_restarts_total"), [0])
        supervisor = watcher.job.process.pid
        os.kill(int(Path(f"/proc/{supervisor}/task/{supervisor}/children").read_text()), signal.SIGKILL)
        self.assertIn("the job crashed", watcher.await_event("message", level="warning")["message"])
        self.assertEqual(watcher.metric("dflow_restarts_total"), [1])
        self.assertEqual(len(watcher.events("listening")), 1)


class Metrics(WithWatchers):
    def test_rows_time_and_checkpoints(self):
        self.put("in/a.csv", "second\n1\n2\n25\n3\nnone\n26\n")
        watcher = self.watch("windows", "-p3", *KEPT)
        watcher.await_metric("dflow_records_out_total", [1], name="counts")
        self.assertEqual(watcher.metric("dflow_records_in_total", name="rows", stage=1), [5])
        self.assertEqual(watcher.metric("dflow_records_rejected_total"), [1])
        self.assertEqual(watcher.metric("dflow_records_late_total", name="counts"), [1])
        self.assertEqual(watcher.metric("dflow_stage_records_in_total", stage=2), [4])
        watcher.await_metric("dflow_watermark_timestamp_seconds", [26], stage=2)
        before, [lag], after = time.time(), watcher.metric("dflow_watermark_lag_seconds", stage=1), time.time()
        self.assertTrue(before - 60 <= lag + 26 <= after, lag)
        watcher.job.until(lambda: watcher.metric("dflow_state_bytes")[0] > 0)

        watcher.job.until(lambda: watcher.metric("dflow_checkpoints_completed_total")[0] >= 2)
        self.assertEqual(watcher.metric("dflow_checkpoints_failed_total"), [0])
        self.assertGreater(watcher.metric("dflow_checkpoint_size_bytes")[0], 0)
        for checkpoint in watcher.status()["checkpoints"]["latest"]:
            self.assertLessEqual(checkpoint["alignment"], checkpoint["duration"])
        elsewhere = {"dflow_kafka_lag_records", "dflow_input_progress_ratio"}
        self.assertEqual(watcher.lint_metrics(), documented_metrics() - elsewhere)

    def test_counts_start_afresh_after_a_restore(self):
        self.put("in/a.csv", "second\n1\n25\n3\nnone\n")
        first = self.watch("windows", *KEPT)
        first.job.await_rows(1)
        first.job.stop()
        self.append("in/a.csv", "26\n")
        second = self.watch("windows", *KEPT)
        second.await_metric("dflow_records_in_total", [1])
        self.assertEqual([second.status()[name] for name in ("late", "rejected")], [0, 0])

    def test_a_stalled_sink_shows_in_progress_and_in_failed_checkpoints(self):
        self.put("in.csv", "n\n" + "2\n" + "".join(f"{2 * n}\n" for n in range(2, 1_000_000)))
        watcher = self.watch_with_unread_output("copy", "-p2", "input=in.csv")
        watcher.job.until(lambda: any(0.5 < ratio < 1 for ratio in watcher.metric("dflow_input_progress_ratio")))
        (self.folder / "unread").unlink()
        watcher = self.watch_with_unread_output("keys", "rate=1000000", *KEPT, "--checkpoint-timeout=300ms")
        watcher.job.until(lambda: watcher.metric("dflow_checkpoints_failed_total") not in ([], [0]))
        self.assertTrue(any(each["failed"] for each in watcher.status()["checkpoints"]["latest"]))
        self.assertIn("dflow_input_progress_ratio", watcher.lint_metrics())

    def test_state_in_rocksdb_has_a_size(self):
        watcher = self.watch("keys", "--state=rocksdb", "-p1")
        watcher.job.until(lambda: watcher.metric("dflow_state_bytes", name=MARKUP_NAME)[0] > 1000 * len("user 999"))
