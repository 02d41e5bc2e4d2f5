"""Kills a real job again and again, changing its parallelism and store, and compares what it has committed in the end
with the output of a run that nothing interrupts."""

import argparse
import gzip
import os
import random
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

PIPELINE = Path(__file__).with_name("shop.dflow")
ROWS_A_FILE = 60_000


def order_line(draw, number, millis):
    if draw.random() < 0.001:
        return f"{number},{millis},nobody,not a price,\n"
    millis -= draw.choice([0, 0, 300, 1500]) if draw.random() < 0.99 else 200_000
    note = '"two\nlines"' if draw.random() < 0.1 else ""
    return f"{number},{millis},user{draw.randrange(3000)},{draw.randrange(10_000) / 100},{note}\n"


def write_input(folder):
    draw = random.Random(1)
    folder.mkdir()
    for part, name in enumerate(["a.csv", "b.csv.gz", "c.csv"]):
        lines = (order_line(draw, part * ROWS_A_FILE + i, i * 100) for i in range(ROWS_A_FILE))
        data = ("id,ts,user,price,note\n" + "".join(lines)).encode()
        (folder / name).write_bytes(gzip.compress(data, 1) if name.endswith(".gz") else data)


class LocalPlace:
    """Where output and checkpoints go."""

    def __init__(self, folder):
        self.name, self.environment = str(folder), {}

    def names(self):
        return [str(path.relative_to(self.name)) for path in Path(self.name).rglob("[!.]*") if path.is_file()]

    def read(self, name):
        return Path(self.name, name).read_bytes()

    def clear(self):
        shutil.rmtree(self.name)


class Trial:
    def __init__(self, dflow, folder, place, seed):
        self.folder, self.place, self.draw, self.totals = folder, place, random.Random(seed), Counter()
        write_input(folder / "orders")
        subprocess.run([dflow, "build", PIPELINE, "-o", folder / "job"], check=True)
        started = time.monotonic()
        self.expected = self.outcome(self.start([]))
        self.seconds = time.monotonic() - started

    def start(self, flags):
        environment = {**os.environ, "DFLOW_CHUNK_BYTES": "16384", "TMPDIR": str(self.folder), **self.place.environment}
        command = ["./job", f"place={self.place.name}", *flags]
        return subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.PIPE, text=True)

    def outcome(self, job):
        errors = job.communicate(timeout=200)[1]
        assert job.returncode == 0, errors
        self.totals.update(resumes="resuming from" in errors)
        rows = Counter()
        for name in self.place.names():
            if name.startswith("out/"):
                rows.update((re.sub("part-.*", "", name), line) for line in self.place.read(name).splitlines())
        self.place.clear()
        return rows, None if "already finished" in errors else re.findall(r"(\d+) late rows", errors)

    def flags(self, fixed_parallelism):
        parallelism = fixed_parallelism or self.draw.randint(1, 5)
        flags = ["-p", str(parallelism), "--checkpoints", f"{self.place.name}/checkpoints"]
        flags += ["--checkpoint-every", f"{self.draw.choice([5, 20, 50])}ms", "--min-pause", "0s"]
        flags += ["--state", self.draw.choice(["memory", "memory", "rocksdb"]), "--state-memory", "4"]
        return flags + ["--unaligned"] * bool(fixed_parallelism)

    def kill_once(self, flags):
        """False if the job finished first. It is given time from when it has resumed, since that may take a while."""
        resumes = any(name.endswith("/manifest") for name in self.place.names())
        with self.start(flags) as job:
            said = job.stderr.readline() if resumes else ""
            time.sleep(self.draw.random() ** 2 * self.seconds * 0.7)
            job.kill()
            said += job.stderr.read()
        assert job.returncode in (0, -signal.SIGKILL), said
        self.totals.update(kills=job.returncode != 0, resumes="resuming from" in said)
        return job.returncode != 0

    def run_round(self, kills):
        """Unaligned checkpoints fix the parallelism, so only one round in four has them."""
        fixed_parallelism = self.draw.randint(1, 5) if self.totals["rounds"] % 4 == 1 else 0
        last = min(kills, self.totals["kills"] + self.draw.randint(3, 12))
        while self.totals["kills"] < last and self.kill_once(self.flags(fixed_parallelism)):
            pass
        rows, late = self.outcome(self.start([*self.flags(fixed_parallelism), "--min-pause", "500ms"]))
        expected_rows, expected_late = self.expected
        wrong = list((rows - expected_rows).items())[:5], list((expected_rows - rows).items())[:5]
        assert rows == expected_rows, f"too many, too few: {wrong}"
        assert expected_late and late in (None, expected_late), f"{late} late rows, not {expected_late}"
        self.totals["rounds"] += 1

    def run(self, kills):
        while self.totals["kills"] < kills or not self.totals["resumes"]:
            self.run_round(max(kills, self.totals["kills"] + 1))
        return f"{dict(self.totals)}, each round with {self.expected[0].total()} rows"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dflow", type=os.path.abspath)
    parser.add_argument("--kills", type=int, default=12)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print(Trial(options.dflow, folder, LocalPlace(folder / "place"), options.seed).run(options.kills))


if __name__ == "__main__":
    main()
