"""What the benchmarks share."""

import subprocess
import time
from dataclasses import dataclass


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def build(dflow, text, folder):
    (folder / "job.dflow").write_text(text)
    subprocess.run([dflow, "build", "job.dflow"], cwd=folder, check=True)


def measure(command, folder, environment=None):
    """GNU time reads the memory, since a child of this process would start with its peak."""
    start = time.perf_counter()
    subprocess.run(["time", "-o", "cost", "-f", "%U %S %M", *command], cwd=folder, env=environment, check=True)
    seconds = time.perf_counter() - start
    user, system, kilobytes = map(float, (folder / "cost").read_text().split())
    return Cost(seconds, user + system, kilobytes / 1024)
