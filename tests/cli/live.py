"""Tests of a job that goes on running. They wait for what must happen, and never require it to happen quickly."""

import json
import os
import select
import signal
import socket
import time

from workspace import TIMEOUT_SECONDS, Workspace

# For giving a job the chance to do something wrong. No test fails because this was too short.
MOMENT_SECONDS = 0.3

# Rows are "SECOND\n", and are counted in windows of ten seconds.
TIMED = "map(it as int) |> eventTime(fromSeconds(it), lag: 0s{})"
COUNTS = """window(tumbling(10s)) |> aggregate({ n: count() })
  |> map("${toSeconds(.window_start)}: ${.n}") |> print(lines())
"""


def timed(more=""):
    return TIMED.format(more and f", {more}")


class Lines:
    """What a job writes to one pipe."""

    def __init__(self, pipe):
        self.descriptor = pipe.fileno()
        self.held = b""

    def next(self):
        """None at the end."""
        while b"\n" not in self.held:
            if not select.select([self.descriptor], [], [], TIMEOUT_SECONDS)[0]:
                raise AssertionError("the job wrote no further line")
            more = os.read(self.descriptor, 1 << 16)
            if not more:
                return None
            self.held += more
        line, self.held = self.held.split(b"\n", 1)
        return line.decode()

    def rest(self):
        return list(iter(self.next, None))


class Server:
    """Listens on loopback for one job."""

    def __init__(self, test):
        self.test = test
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.settimeout(TIMEOUT_SECONDS)
        test.addCleanup(self.listener.close)
        self.port = self.listener.getsockname()[1]
        self.accepted = None

    def source(self, form="lines()"):
        return f'fromSocket("127.0.0.1", {self.port}, {form})'

    @property
    def connection(self):
        if not self.accepted:
            self.accepted = self.listener.accept()[0]
            self.accepted.settimeout(TIMEOUT_SECONDS)
            self.test.addCleanup(self.accepted.close)
        return self.accepted

    def send(self, text):
        self.connection.sendall(text.encode())

    def close(self):
        self.connection.close()

    def send_until_stalled(self, make_line):
        """Sends lines 0, 1 and so on, until the job takes no more. Returns how many it began, and the unsent text."""
        count, unsent = 0, b""
        while select.select([], [self.connection], [], MOMENT_SECONDS)[1]:
            self.test.assertLess(count, 1_000_000, "the job never stopped reading")
            if not unsent:
                unsent = "".join(map(make_line, range(count, count + 1000))).encode()
                count += 1000
            unsent = unsent[self.connection.send(unsent) :]
        return count, unsent.decode()


class Live(Workspace):
    def build(self, text):
        self.put("job.dflow", text)
        self.dflow("build", "job.dflow", "-o", "job")

    def launch(self, text=None, *arguments, **environment):
        """Without `text`, it starts the last job again."""
        if text:
            self.build(text)
        self.job = self.start("./job", "-p", "3", *arguments, **environment)
        self.output, self.errors = Lines(self.job.stdout), Lines(self.job.stderr)

    def append(self, name, text):
        with (self.folder / name).open("a") as file:
            file.write(text)

    def type_in(self, text):
        self.job.stdin.write(text.encode())
        self.job.stdin.flush()

    def pause(self):
        time.sleep(MOMENT_SECONDS)

    def next_line(self):
        line = self.output.next()
        if line is None:
            self.fail(f"the job ended early: {self.errors.rest()}")
        return line

    def expect(self, *lines):
        self.assertEqual([self.next_line() for _ in lines], list(lines))

    def expect_in_any_order(self, *lines):
        self.assertCountEqual([self.next_line() for _ in lines], lines)

    def expect_json(self, *rows):
        self.assertEqual([json.loads(self.next_line()) for _ in rows], list(rows))

    def expect_message(self, text):
        seen = []
        while not any(text in line for line in seen):
            seen.append(self.errors.next())
            self.assertIsNotNone(seen[-1], f"no {text!r} in {seen}")

    def expect_end(self, *lines, status=0, says=""):
        output, errors = self.output.rest(), "\n".join(self.errors.rest())
        self.assertEqual(self.job.wait(TIMEOUT_SECONDS), status, errors)
        self.assertCountEqual(output, lines)
        self.assertIn(says, errors)

    def interrupt(self):
        """Ctrl-C closes no window, so nothing more may come."""
        self.job.send_signal(signal.SIGINT)
        self.expect_end(status=130, says="stopped by Ctrl-C")
