"""What checkpoints cost: each figure beside the same job without them, or with the other kind."""

import json
import shutil
import subprocess
import time
from datetime import datetime
from statistics import median

from measuring import build, measure, run_trials

NUMBERS = """param rows: int
source numbers: int = fromSequence(count: rows)
sink signs = numbers |> filter(it % 65_536 == 0 && loud) |> print()
param loud: bool = false
"""
STATEFUL = {
    "aggregate": "map({ key: it * 7919 % 1_900_000, n: it }) |> keyBy(.key) |> aggregate({ n: count(), sum: sum(.n) })",
    "latest": "map({ key: it * 7919 % 700_000, n: it, text: repeated }) |> keyBy(.key) |> latest()",
}
TEXT = f'let repeated = "{"x" * 80}"\n'
LARGE_ROWS = """fn noise(n: int) -> string =
  join(range(0, 60) |> map(i => "${(n * 60 + i) * 2654435761 % 9999999999999}"), "")
sink last = numbers |> map({ key: it * 7919 % div(rows, 2), text: noise(it) }) |> keyBy(.key) |> latest() |> discard()
"""
QUEUED = """source numbers: int = fromSequence()
sink slow = numbers |> map({ n: it }) |> rebalance() |> keyBy(.n % 1000)
  |> running({ rows: count() }, ttl: 1d) |> print()
"""


def checkpoints(dflow, folder):
    listing = subprocess.check_output([dflow, "state", "ck", "--format=json"], cwd=folder, text=True)
    return [json.loads(line) for line in listing.splitlines()]


def megabytes(checkpoint):
    return sum(state["bytes"] for state in checkpoint["operators"]) / 1e6


def clear(folder):
    shutil.rmtree(folder / "ck", ignore_errors=True)


def seconds_to_first_row(folder, *flags):
    start = time.perf_counter()
    command = ["./job", "loud=true", *flags]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        job.stdout.readline()
        seconds = time.perf_counter() - start
        job.kill()
    return seconds


def every_second(options, folder):
    for name, steps in STATEFUL.items():
        text = f"{NUMBERS}{TEXT * ('repeated' in steps)}sink kept = numbers |> {steps} |> discard()\n"
        build(options.dflow, text, folder)
        rows = int(20e6 * 10 / measure(["./job", "--quiet", "rows=20000000"], folder).seconds)
        job, turns = ["./job", "--quiet", f"rows={rows}"], []
        for _ in range(options.runs):
            clear(folder)
            with_them = measure([*job, "--checkpoints=ck", "--checkpoint-every=1s"], folder)
            turns.append(with_them.seconds / measure(job, folder).seconds)
        oldest = checkpoints(options.dflow, folder)[0]
        flags = [f"rows={rows}", f"--from=ck/checkpoint-{oldest['checkpoint']}"]
        restore = median(seconds_to_first_row(folder, *flags) for _ in range(options.runs))
        print(
            f"{name}, {megabytes(oldest):.0f} MB of state: a checkpoint every second costs "
            f"{1 - 1 / median(turns):.1%} of throughput; the first row comes {restore:.2f} s after a restart"
        )


def beyond_memory(options, folder, budget=128):
    build(options.dflow, NUMBERS + LARGE_ROWS, folder)
    job = ["./job", "--quiet", "rows=3600000"]
    in_memory = measure(job, folder)
    flags = ["--state=rocksdb", f"--state-memory={budget}", "--state-directory=.", "--checkpoints=ck"]
    on_disk = measure([*job, *flags, "--checkpoint-every=5s", "--keep-checkpoints=100"], folder)
    size = max(map(megabytes, checkpoints(options.dflow, folder)))
    print(
        f"RocksDB with a budget of {budget} MB: {size:.0f} MB of state, a peak of {on_disk.megabytes:.0f} MB and "
        f"{on_disk.seconds:.1f} s; in memory, {in_memory.megabytes:.0f} MB and {in_memory.seconds:.1f} s"
    )


def seconds_to_complete(options, folder, *flags):
    clear(folder)
    command = ["./job", "--quiet", "--checkpoints=ck", "--checkpoint-every=1s", "--keep-checkpoints=100", *flags]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as job:
        while not (folder / "ck/checkpoint-3/manifest").exists():
            job.stdout.read(50_000)
            time.sleep(0.01)
        job.kill()
    return median(
        (folder / f"ck/checkpoint-{each['checkpoint']}/manifest").stat().st_mtime
        - datetime.fromisoformat(each["taken_at"]).timestamp()
        for each in checkpoints(options.dflow, folder)
    )


def under_back_pressure(options, folder):
    build(options.dflow, QUEUED, folder)
    aligned, unaligned = seconds_to_complete(options, folder), seconds_to_complete(options, folder, "--unaligned")
    print(f"a sink that takes 5 MB/s: aligned {aligned:.2f} s, unaligned {unaligned:.2f} s, {aligned / unaligned:.0f}x")


if __name__ == "__main__":
    run_trials(__doc__, every_second, beyond_memory, under_back_pressure)
