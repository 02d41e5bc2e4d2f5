"""How time and memory grow with the input and with the overlap of windows, and what a job costs while it waits."""

import os
import socket
import subprocess
import time
from pathlib import Path

from measuring import build, measure, print_heading, print_row, run_trials

# A thousand rows a second of event time, over a thousand keys at any time.
EVENTS = """param rows: int
source numbers: int = fromSequence(count: rows)
let events = numbers |> map({ n: it, key: it * 7919 % 1000 + div(it, 20_000) * 100 })
  |> eventTime(fromMillis(.n), lag: 1s)
let keyed = events |> keyBy(.key)
let others = events |> filter(.n % 7 == 0) |> keyBy(.key)
"""
SUMS = "aggregate({ rows: count(), sum: sum(.n) })"
KINDS = {
    "tumbling": f"keyed |> window(tumbling(10s)) |> {SUMS}",
    "sliding": f"keyed |> window(sliding(60s, every: 10s)) |> {SUMS}",
    "session": f"keyed |> window(session(5s)) |> {SUMS}",
    "counting": f"events |> keyBy(.n % 1000) |> window(counting(10)) |> {SUMS}",
    "allowedLateness": f"keyed |> window(tumbling(10s), allowedLateness: 5s) |> {SUMS} |> changes()",
    "window join": "join(keyed |> window(tumbling(5s)), others |> window(tumbling(5s)))",
    "session join": "join(keyed |> window(session(500ms)), others |> window(session(500ms)))",
    "interval join": "leftJoin(keyed, others, within: 3s)",
    "as-of join": "asOfJoin(keyed, others, ttl: 10s)",
    "join with a ttl": "join(events |> keyBy(.n), events |> filter(.n % 7 == 0) |> keyBy(.n), ttl: 5s)",
}


def best(folder, runs, *arguments):
    return min((measure(["./job", "--quiet", *arguments], folder) for _ in range(runs)), key=lambda cost: cost.seconds)


def growth(options, folder):
    print_heading("Kind", "Ten times the rows take", "Memory")
    for name, steps in KINDS.items():
        text = f"{EVENTS}sink out = {steps} |> discard()\n".replace("let ", '@allow("unused")\nlet ')
        build(options.dflow, text, folder)
        small, large = (best(folder, options.runs, f"rows={rows}") for rows in (3_000_000, 30_000_000))
        memory = f"{small.megabytes:.0f} MB, then {large.megabytes:.0f} MB"
        print_row(name, f"{large.seconds / small.seconds:.1f} times as long", memory)


def overlap(options, folder):
    steps = f"events |> keyBy(.n % 10) |> window(sliding(size, every: 1s)) |> {SUMS}"
    text = f"param size: duration\n{EVENTS}sink out = {steps} |> discard()\n".replace("let ", '@allow("unused")\nlet ')
    build(options.dflow, text, folder)
    few, many = (best(folder, options.runs, "rows=50000000", f"size={size}") for size in ("10s", "1000s"))
    print(f"a row in 1,000 windows takes {many.seconds / few.seconds:.2f} times as long as a row in 10")


def usage(pid):
    """CPU seconds and resident megabytes."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    nanoseconds = sum(int((task / "schedstat").read_text().split()[0]) for task in tasks)
    return nanoseconds / 1e9, int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def watch(name, folder, seconds=5):
    with subprocess.Popen(["./job", "--quiet"], cwd=folder, stdout=subprocess.PIPE) as job:
        time.sleep(1)
        cpu_before, memory_before = usage(job.pid)
        time.sleep(seconds)
        cpu, memory = usage(job.pid)
        job.kill()
    print(f"{name}: {(cpu - cpu_before) / seconds:.2%} of a core; {memory_before:.1f} MB, then {memory:.1f} MB")


def waiting(options, folder):
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = f'source words: string = fromSocket("127.0.0.1", {server.getsockname()[1]}, lines())\n'
        counts = "processingTime() |> keyBy(it) |> window(tumbling(1s)) |> aggregate({ n: count() })"
        build(options.dflow, f"{source}sink out = words |> {counts} |> print()\n", folder)
        watch("a quiet socket", folder)
    running = "map({ n: it }) |> keyBy(.n % 100) |> running({ rows: count() }, ttl: 1d)"
    build(options.dflow, f"source numbers: int = fromSequence()\nsink out = numbers |> {running} |> print()\n", folder)
    watch("a stalled sink", folder)


if __name__ == "__main__":
    run_trials(__doc__, growth, overlap, waiting)
