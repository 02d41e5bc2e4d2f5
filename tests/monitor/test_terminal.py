"""The status line, on the screen of tmux."""

import json
import re
import shlex
import subprocess
import time

from background import PATIENCE_SECONDS
from watched import WithWatchers, built

BAR = r"\[#*-*\]  \d+%  \S+ left  \S+ rows/s"


class Terminal(WithWatchers):
    def tmux(self, *arguments):
        command = ["tmux", "-f", "/dev/null", "-S", self.folder / "tmux", *arguments]
        environment = {**self.environment, "SHELL": "/bin/sh"}
        return subprocess.check_output(command, cwd=self.folder, env=environment, text=True)

    def open(self, name, arguments, before=":"):
        command = (
            f"trap : INT; {before}; {shlex.quote(str(built(name)))} {arguments}; echo ended; sleep {PATIENCE_SECONDS}"
        )
        self.tmux("new-session", "-d", "-x", "100", "-y", "20", command)
        self.addCleanup(self.tmux, "kill-server")

    def await_screen(self, pattern):
        """Returns all lines that the terminal has, with those that have scrolled away."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not re.search(pattern, screen := self.tmux("capture-pane", "-p", "-J", "-S", "-"), re.MULTILINE):
            self.assertLess(time.monotonic(), deadline, screen)
            time.sleep(0.05)
        return [line.rstrip() for line in screen.rstrip().splitlines()]

    def assert_rows(self, lines, count):
        self.assertEqual([json.loads(line)["n"] for line in lines], list(range(count)))

    def test_a_bar_stays_below_rows_and_leaves_no_trace(self):
        self.open("keys", "-p1 count=100000 rate=20")
        self.await_screen(rf'^{{"n":\d+}}\s*\n{BAR}  \S+ read')
        self.tmux("send-keys", "C-c")
        lines = [line.replace("^C", "") for line in self.await_screen("^ended")]
        self.assert_rows(lines[:-3], len(lines) - 3)
        self.assertRegex(lines[-3], r"^ran for \S+: [\d,]+ rows read")
        self.assertEqual(lines[-2:], ["stopped by Ctrl-C", "ended"])

    def test_it_fits_a_terminal_that_is_resized(self):
        self.open("keys", "count=1000000 rate=100 >/dev/null", before="seq 10")
        self.await_screen(rf"^{BAR}  \S+ read  \S+ written")
        self.tmux("resize-window", "-x", "24")
        self.await_screen(r"^\d+%  \S+ left.{0,10}\s*\Z")
        self.tmux("resize-window", "-x", "100")
        lines = self.await_screen(rf"^{BAR}  \S+ read  \S+ written\s*\Z")
        self.assertEqual(lines[:-1], [str(number) for number in range(1, 11)])

    def test_endless_input_has_a_status_line_below_warnings(self):
        self.put("in/a.csv", "second\n1\n25\n2\n")
        self.open("windows", "")
        lines = self.await_screen(r"to a sink\s*\n(.*\n)*running \S+  \S+ rows/s  3 read  1 written  1 late\s*\Z")
        self.assertIn('{"n":1}', lines)
        self.assertEqual(sum("rows/s" in line for line in lines), 1)

    def test_rows_that_come_by_way_of_a_pipe_are_not_drawn_over(self):
        self.open("keys", "-p1 count=30 rate=20 | cat")
        lines = self.await_screen("^ended")
        self.assert_rows([line for line in lines[:-1] if not line.startswith("finished in")], 30)

    def test_a_quiet_job_draws_nothing(self):
        self.open("keys", "--quiet count=20 rate=20 >/dev/null", before="read go")
        written = self.put("written", "")
        self.tmux("pipe-pane", f"cat >>{shlex.quote(str(written))}")
        self.tmux("send-keys", "Enter")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while "ended" not in written.read_text() and time.monotonic() < deadline:
            time.sleep(0.05)
        self.assertEqual(written.read_text().strip(), "ended")
