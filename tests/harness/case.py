"""Runs one .dflow file as a test. docs/development.md describes what such a file may say of itself."""

import argparse
import gzip
import json
import math
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from decimal import Decimal
from difflib import unified_diff
from pathlib import Path

TIMEOUT_SECONDS = 120
# Tiny chunks put a cut between threads inside nearly every record.
LAUNCHES = [("1", {}), ("2", {}), ("5", {}), ("3", {"DFLOW_CHUNK_BYTES": "64"})]
# A sanitizer's report must not pass for the exit status 1 that a case expects.
STRICT = {
    "DFLOW_CFLAGS": "-Werror",
    "ASAN_OPTIONS": "exitcode=70",
    "UBSAN_OPTIONS": "exitcode=70:print_stacktrace=1",
    "TSAN_OPTIONS": "exitcode=70:halt_on_error=1:atexit_sleep_ms=0",
}


class Mismatch(Exception):
    """What dflow did is not what the case says."""


def require_same(what, actual, expected):
    if actual != expected:
        difference = unified_diff(expected, actual, "expected", "actual", lineterm="", n=2)
        raise Mismatch("\n".join([f"wrong {what}:", *list(difference)[:60]]))


@dataclass
class Row:
    """A line of JSON, as its numbers and everything else."""

    text: str
    shape: str
    numbers: list

    @classmethod
    def parse(cls, text):
        numbers = []

        def take_number(digits):
            numbers.append(Decimal(digits))
            return 0

        try:
            shape = json.loads(text, parse_int=take_number, parse_float=take_number, object_pairs_hook=tuple)
        except ValueError:
            raise Mismatch(f"this is not JSON: {text}") from None
        return cls(text, repr(shape), numbers)

    def sort_key(self):
        return (
            self.shape,
            [number if is_whole(number) else Decimal(f"{number:.7g}") for number in self.numbers],
            self.numbers,
        )

    def matches(self, other, approximate):
        pairs = zip(self.numbers, other.numbers)
        return self.shape == other.shape and all(a == b or (approximate and is_near(a, b)) for a, b in pairs)


def is_whole(number):
    return number == number.to_integral_value()


def is_near(a, b):
    return not (is_whole(a) and is_whole(b)) and math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12)


def require_same_rows(actual, expected, flags):
    got, wanted = ([Row.parse(line) for line in text.split("\n") if line] for text in (actual, expected))
    if "ordered" not in flags:
        got.sort(key=Row.sort_key)
        wanted.sort(key=Row.sort_key)
    # A row that matches is shown as it was expected, so that only real differences are left.
    shown = [b.text if a.matches(b, "approximate" in flags) else a.text for a, b in zip(got, wanted)]
    require_same("rows", shown + [row.text for row in got[len(wanted) :]], [row.text for row in wanted])


class Case:
    def __init__(self, path, dflow, scratch):
        self.path, self.dflow, self.scratch = path, dflow, scratch
        self.text = path.read_text(encoding="utf-8", errors="replace")
        self.flags = " ".join(self.header("flags")).split()
        self.exit_status = int(next(iter(self.header("exit")), 0))
        self.has_tests = re.search(r'^test "', self.text, re.MULTILINE) is not None
        self.marks = [
            f"{number}: {mark[1]}[{mark[2]}]"
            for number, line in enumerate(self.text.split("\n"), 1)
            if (mark := re.search(r"// (error|warning): ([a-z-]+)\s*$", line))
        ]

    def header(self, name):
        return [value.strip() for value in re.findall(rf"^// {name}:(.*)$", self.text, re.MULTILINE)]

    def call(self, command, exit_status, environment=None):
        """Returns standard output and standard error."""
        standard_input = b"".join((self.path.parent / name).read_bytes() for name in self.header("stdin"))
        ended = subprocess.run(
            command,
            cwd=self.path.parent,
            env={**os.environ, **STRICT, "DFLOW_CACHE": str(self.scratch), **(environment or {})},
            input=standard_input,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
        output, errors = ended.stdout.decode(errors="surrogateescape"), ended.stderr.decode(errors="replace")
        if ended.returncode != exit_status:
            raise Mismatch(f"exit status {ended.returncode}, not {exit_status}:\n{output[-2000:]}{errors}")
        return output, errors

    def require_messages(self, printed):
        for text in self.header("stderr"):
            if text not in printed:
                raise Mismatch(f"{text!r} is not in:\n{printed}")
        if (pinned := self.path.with_suffix(".stderr")).exists():
            require_same("messages", printed.split("\n"), pinned.read_text(encoding="utf-8").split("\n"))

    def check(self):
        has_errors = any("error[" in mark for mark in self.marks)
        _, errors = self.call([self.dflow, "check", self.path.name], int(has_errors))
        findings = re.findall(rf"^{re.escape(self.path.name)}:(\d+):\d+: (\w+\[[a-z-]+\])", errors, re.MULTILINE)
        try:
            require_same("findings", [f"{line}: {rule}" for line, rule in findings], self.marks)
        except Mismatch as mismatch:
            raise Mismatch(f"{mismatch}\n\n{errors}") from None
        self.require_messages(errors)

    def test(self):
        self.require_messages("".join(self.call([self.dflow, "test", self.path.name], self.exit_status)))

    def build(self):
        job = self.scratch / "job"
        self.call([self.dflow, "build", self.path.name, "-o", job], 0)
        return job

    def expected_file(self):
        usual = [self.path.with_suffix(suffix) for suffix in (".jsonl", ".jsonl.gz", ".out")]
        named = [self.path.parent / name for name in self.header("expect")]
        return next(iter(named + [file for file in usual if file.exists()]), None)

    def require_output(self, output):
        if not (file := self.expected_file()):
            return
        stored = file.read_bytes()
        expected = (gzip.decompress(stored) if file.suffix == ".gz" else stored).decode(errors="surrogateescape")
        if file.suffix == ".out":
            require_same("output", output.split("\n"), expected.split("\n"))
        else:
            require_same_rows(output, expected, self.flags)

    def run(self):
        if not self.expected_file() and not self.header("exit"):
            raise Mismatch("the case expects nothing: give it a .jsonl or .out file, or an `// exit:` line")
        job = self.build()
        for arguments in self.header("args") or [""]:
            for parallelism, environment in LAUNCHES:
                try:
                    command = [job, "--quiet", "-p", parallelism, *arguments.split()]
                    output, errors = self.call(command, self.exit_status, environment)
                    self.require_messages(errors)
                    self.require_output(output)
                except Mismatch as mismatch:
                    raise Mismatch(f"with -p {parallelism} {arguments} {environment or ''}: {mismatch}") from None

    def run_on(self, engine):
        for arguments in self.header("args") or [""]:
            command = [self.dflow, "run", self.path.name, "--engine", engine, "--quiet", *arguments.split()]
            output, errors = self.call(command, self.exit_status)
            self.require_messages(errors)
            self.require_output(output)

    def verify(self):
        if self.marks or "check" in self.flags:
            self.check()
        elif self.has_tests:
            self.test()
        else:
            self.run()

    def verify_example(self):
        """An example may need data that is not there, so it runs only if it has an expected output."""
        self.check()
        if self.has_tests:
            self.test()
        if self.expected_file():
            self.run()
        else:
            self.build()


def flagged_for_sql(path):
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*.dflow") if re.search(rb"(?m)^// flags:.*\bsql\b", file.read_bytes()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dflow", type=Path)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--example", action="store_true", help="check, test and build it, whatever it says")
    parser.add_argument("--engine", help="run it there instead; the paths may then be folders")
    options = parser.parse_args()
    if options.engine:
        options.cases = [case for path in options.cases for case in flagged_for_sql(path)]
    failures = 0
    for path in options.cases:
        with tempfile.TemporaryDirectory() as scratch:
            case = Case(path.resolve(), options.dflow.resolve(), Path(scratch))
            try:
                if options.engine:
                    case.run_on(options.engine)
                else:
                    case.verify_example() if options.example else case.verify()
            except Mismatch as mismatch:
                print(f"{path}: {mismatch}")
                failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
