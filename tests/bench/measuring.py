"""How every benchmark builds a job, and what it reads off a process."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def median_cost(costs):
    return Cost(*map(statistics.median, zip(*costs)))


def absolute(path):
    return Path(path).resolve()


def parser_for(description, runs=None):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dflow", type=absolute, default=os.environ.get("DFLOW", ROOT / "build/bin/dflow"))
    if runs:
        parser.add_argument("--runs", type=int, default=runs, help="of each job (default: %(default)s)")
    return parser


def run_trials(description, *functions):
    """The whole of a benchmark that is a few functions, each of the options and an empty folder."""
    trials = {trial.__name__: trial for trial in functions}
    parser = parser_for(description, runs=3)
    parser.add_argument("trials", nargs="*", default=list(trials), help=", ".join(trials))
    options = parser.parse_args()
    for name in options.trials:
        with tempfile.TemporaryDirectory() as scratch:
            trials[name](options, Path(scratch))


def build(dflow, text, folder):
    (folder / "job.dflow").write_text(text)
    subprocess.run([dflow, "build", "job.dflow"], cwd=folder, check=True)


def measure(command, folder, environment=None, status=0):
    """Runs a command to its end, and leaves what it printed in the folder, as `stdout` and `stderr`.

    GNU time reads the memory, since a child of this process would start with its peak."""
    timed = ["time", "-q", "-o", "cost", "-f", "%U %S %M", *command]
    environment = {**os.environ, **(environment or {})}
    with (folder / "stdout").open("wb") as stdout, (folder / "stderr").open("wb") as stderr:
        start = time.perf_counter()
        done = subprocess.run(timed, cwd=folder, env=environment, stdout=stdout, stderr=stderr, check=False)
        seconds = time.perf_counter() - start
    if done.returncode != status:
        said = (folder / "stderr").read_text(errors="replace")[-6000:]
        sys.exit(f"{said}error: {command[0]} ended with status {done.returncode}")
    user, system, kilobytes = map(float, (folder / "cost").read_text().split())
    return Cost(seconds, user + system, kilobytes / 1024)


def cpu_seconds_so_far(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes_so_far(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(*cells):
    print_row(*cells)
    print("|---" * len(cells) + "|", flush=True)
