"""A test that works in an empty folder, with a cache of its own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

DFLOW = os.environ.get("DFLOW", str(Path(__file__).resolve().parents[2] / "build/bin/dflow"))
TIMEOUT_SECONDS = 120

NUMBERS = "source numbers: int = fromSequence(count: 3)\n"
DOUBLES = NUMBERS + "sink out = numbers |> map({ n: it * 2 }) |> print(orderBy: .n)\n"


class Workspace(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "tmp").mkdir()
        self.environment = {
            **os.environ,
            "DFLOW_CACHE": str(self.folder / "cache"),
            "TMPDIR": str(self.folder / "tmp"),
            "ASAN_OPTIONS": "exitcode=70",
            "UBSAN_OPTIONS": "exitcode=70",
            "TSAN_OPTIONS": "exitcode=70:atexit_sleep_ms=0",
        }

    def put(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def put_script(self, name, text):
        path = self.put(name, f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return str(path)

    def start(self, *command, stdin=subprocess.PIPE, **environment):
        process = subprocess.Popen(
            command,
            cwd=self.folder,
            env={**self.environment, **environment},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0, says="", given=None):
        """Checks how the process ends, and returns its standard output."""
        output, errors = (stream.decode() for stream in process.communicate(given, TIMEOUT_SECONDS))
        as_a_shell_sees_it = 128 - process.returncode if process.returncode < 0 else process.returncode
        self.assertEqual(as_a_shell_sees_it, status, output + errors)
        self.assertIn(says, errors)
        return output

    def dflow(self, *arguments, status=0, says="", **environment):
        return self.finish(self.start(DFLOW, *arguments, **environment), status, says)

    def assert_column(self, output, values):
        self.assertEqual([json.loads(line)["n"] for line in output.splitlines()], values)
