"""Makes a real job's first call of some kind fail, then its second, and so on until its runs meet no fault: each call
once, and from then on. The job must finish or give the cause, and the next run must leave exactly the right rows."""

import argparse
import gzip
import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from durability import Ledger

HERE = Path(__file__).resolve().parent
# What the job must say of each kind of fault, if it does not finish.
CAUSES = {
    "allocation": "out of memory|Cannot allocate memory|cannot start a thread",
    "write": "No space left on device",
    "short": None,
    "read": "Input/output error",
    "sync": "Input/output error|Read-only file system",
    "close": "Input/output error",
    "open": "Too many open files|Direct I/O is not supported",  # RocksDB guesses that of one file.
    "rename": "Input/output error",
    "mkdir": "No space left on device",
    "link": "No space left on device",
    "remove": "Input/output error",
    "thread": "cannot start a thread",
    "kill": None,
}
# Threads make the number of calls differ from run to run.
RUNS_WITHOUT_FAULT = 3
# While it loads RocksDB or readies one of its threads, the C library ends the process for want of some allocations.
LIBRARY_STATUSES = 127, -signal.SIGABRT
ROCKSDB = f"--state=rocksdb --state-memory=1 --checkpoint-every=8ms padding={'x' * 2000}"


class Setting(NamedTuple):
    flags: str
    earlier_runs: tuple = ()  # The flags of those that were cut short before it.


SETTINGS = {
    "memory": Setting("-p2"),
    "restore": Setting("-p2", ("-p3",)),
    "from": Setting("-p2 --unaligned --from=first", ("-p2 --checkpoints=first", "-p2 --unaligned --from=first")),
    "large": Setting(f"-p1 padding={'x' * 80_000}"),
    "rocksdb": Setting(f"-p1 {ROCKSDB}"),
    "rocksdb-restore": Setting(f"-p1 {ROCKSDB}", (f"-p1 {ROCKSDB}",)),
}


class Job:
    """It works in `place`, and `ledger` follows its runs there."""

    def __init__(self, dflow, folder, kinds):
        self.folder, self.place, self.trace = folder, folder / "place", folder / "trace"
        sources = ["plan.c", "files.c"] + ["memory.c"] * ("allocation" in kinds)
        compile_shim = ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", folder / "shim.so", *sources, "-ldl"]
        subprocess.run(compile_shim, cwd=HERE / "shim", check=True)
        subprocess.run([dflow, "build", HERE / "faults.dflow", "-o", folder / "job"], check=True)

    def clear(self):
        shutil.rmtree(self.place, ignore_errors=True)
        (self.place / "names").mkdir(parents=True)
        text = "key,name\n" + "".join(f"{key},name {key}\n" for key in range(50))
        (self.place / "names/a.csv").write_text(text)
        (self.place / "names/b.csv.gz").write_bytes(
            gzip.compress(text.upper().replace("KEY,NAME", "key,name").encode())
        )
        self.ledger, self.has_met_fault = Ledger(), False

    def save(self):
        shutil.rmtree(self.folder / "saved", ignore_errors=True)
        shutil.copytree(self.place, self.folder / "saved")

    def go_back(self):
        shutil.rmtree(self.place)
        shutil.copytree(self.folder / "saved", self.place)
        self.ledger, self.has_met_fault = Ledger(), False

    def run(self, flags, fault=""):
        environment = {
            **os.environ,
            "LD_PRELOAD": str(self.folder / "shim.so"),
            "ASAN_OPTIONS": "verify_asan_link_order=0:exitcode=70",
            "FAULT": fault,
            "FAULT_TRACE": str(self.trace),
            "TMPDIR": "tmp",
        }
        command = ["../job", "--checkpoints=ck", "--checkpoint-every=4ms", "--keep-checkpoints=2", *flags.split()]
        self.trace.write_text("")
        try:
            done = subprocess.run(command, cwd=self.place, env=environment, capture_output=True, text=True, timeout=60)
        finally:
            self.has_met_fault |= "fault\n" in self.trace.read_text()
        self.ledger.read_run(self.trace.read_text(), done.returncode == 0)
        return done

    def rows(self):
        paths = [path for path in self.place.glob("out/**/[!.]*") if path.is_file()]
        return Counter((path.parent, line) for path in paths for line in path.read_text().splitlines())

    def fail_in_a_commit(self, flags):
        """Leaves it with some rows committed, and a checkpoint whose rows are not."""
        self.save()
        rows_before = len(self.rows())
        for number in itertools.count(10):
            done = self.run(f"{flags} rate=1000", f"rename {number} lasting")
            assert done.returncode == 3, done.stderr
            if re.search(r"cannot write out/\S*part-", done.stderr) and len(self.rows()) > rows_before:
                return
            self.go_back()


class Trial:
    def __init__(self, job, setting):
        self.job, self.flags = job, setting.flags
        job.clear()
        done = job.run(self.flags.replace("--from=first", ""))
        assert done.returncode == 0, done.stderr
        self.expected = job.rows()
        job.clear()
        for flags in setting.earlier_runs:
            job.fail_in_a_commit(flags)
        job.save()

    def check_rows(self):
        rows = self.job.rows()
        assert rows == self.expected, f"{len(rows - self.expected)} rows too many, {len(self.expected - rows)} too few"

    def run(self, kind, fault):
        """Returns how the run with the fault ended."""
        job = self.job
        job.go_back()
        done = job.run(self.flags, fault)
        if done.returncode == 0:
            self.check_rows()
        elif kind == "kill":
            assert done.returncode == -signal.SIGKILL, done.stderr
        elif kind == "allocation" and done.returncode in LIBRARY_STATUSES:
            assert re.search("(out of|cannot allocate) memory", done.stderr, re.IGNORECASE), done.stderr
        else:
            is_clear = CAUSES[kind] and re.search(f"^error: .*({CAUSES[kind]})", done.stderr, re.MULTILINE)
            assert done.returncode == 3 and is_clear, f"it ended with {done.returncode}: {done.stderr[-600:]}"
        again = job.run(f"{self.flags} rate=1000000000 --checkpoint-every=1h")
        assert again.returncode == 0, f"the next run ended with {again.returncode}: {again.stderr[-600:]}"
        self.check_rows()
        ends = {0: "finished", 3: "gave the cause", -signal.SIGKILL: "killed"}
        return ends.get(done.returncode, "ended by the C library")

    def sweep(self, kind, duration, numbers):
        outcomes, runs_without_fault = Counter(), 0
        for number in numbers:
            fault = f"{kind} {number} {duration}"
            try:
                outcome = self.run(kind, fault)
            except (AssertionError, subprocess.TimeoutExpired) as failure:
                outcome = "WENT WRONG"
                print(f"{fault}: {failure}", flush=True)
            if self.job.has_met_fault or outcome == "WENT WRONG":
                outcomes[outcome] += 1
            runs_without_fault = 0 if self.job.has_met_fault else runs_without_fault + 1
            if runs_without_fault == RUNS_WITHOUT_FAULT:
                break
        return outcomes


def call_numbers(options):
    number = options.first
    while True:
        yield number
        number += max(options.step, int(number * options.growth))


def describe(outcomes):
    return ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items())) or "no such call"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dflow", type=os.path.abspath)
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    parser.add_argument("--kinds", nargs="+", choices=CAUSES, default=list(CAUSES))
    parser.add_argument("--durations", nargs="+", choices=["once", "lasting"], default=["once", "lasting"])
    parser.add_argument("--first", type=int, default=1, help="the number of the first call to fail")
    parser.add_argument("--step", type=int, default=1, help="from one call that fails to the next")
    parser.add_argument("--growth", type=float, default=0, help="the least step, as a share of the call's number")
    options = parser.parse_args()

    totals = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        job = Job(options.dflow, Path(scratch), options.kinds)
        for name in options.settings:
            trial = Trial(job, SETTINGS[name])
            for kind, duration in itertools.product(options.kinds, options.durations):
                if (kind, duration) != ("kill", "lasting"):
                    outcomes = trial.sweep(kind, duration, call_numbers(options))
                    print(f"{name}, {kind}, {duration}: {describe(outcomes)}", flush=True)
                    totals += outcomes
    print(f"in all: {describe(totals)}")
    sys.exit(1 if totals["WENT WRONG"] or not totals else 0)


if __name__ == "__main__":
    main()
