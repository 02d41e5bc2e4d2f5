"""Measures what monitoring costs, while a scraper asks for /metrics and /status.json every second. It fails if the
threads that sample and serve take 2% of a job's processor time."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from measuring import absolute, build, parser_for, print_heading, print_row

LIMIT = 0.02
OWN_THREADS = re.compile("monitor|narrator|MHD")
NUMBERS = "param rows: int\nsource numbers: int = fromSequence(count: rows)\n"
TIMED = "numbers |> eventTime(fromMillis(it), lag: 1s) |> keyBy(it * 7919 % 1000)"
NOWHERE = 'toFile("/dev/null", csv())'
# Rows that are made rather than parsed cost little, so that monitoring shows as much as it can.
WORKLOADS = {
    "Copy": (400_000_000, f"numbers |> map({{ n: it }}) |> {NOWHERE}"),
    "Tumbling windows": (600_000_000, f"{TIMED} |> window(tumbling(1m)) |> aggregate({{ n: count() }}) |> {NOWHERE}"),
    "Sessions": (80_000_000, f"{TIMED} |> window(session(5s)) |> aggregate({{ n: count() }}) |> {NOWHERE}"),
}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def await_cpu_seconds(job):
    _, status, usage = os.wait4(job.pid, 0)
    job.returncode = os.waitstatus_to_exitcode(status)
    if job.returncode:
        sys.exit(f"the job ended with status {job.returncode}")
    return usage.ru_utime + usage.ru_stime


def share_of_monitor(pid):
    threads = [
        (bool(OWN_THREADS.match((task / "comm").read_text())), int((task / "schedstat").read_text().split()[0]))
        for task in Path(f"/proc/{pid}/task").iterdir()
    ]
    own = [nanos for is_own, nanos in threads if is_own]
    return sum(own) / sum(nanos for _, nanos in threads) if len(own) == 3 < len(threads) - 1 else None


def run_watched(command, folder):
    """Returns its processor time, and the share of that which the monitor's threads had at the last scrape."""
    with subprocess.Popen([*command, "--http=0", "--log-format=json"], cwd=folder, stderr=subprocess.PIPE) as job:
        url, share = json.loads(job.stderr.readline())["url"], None
        try:
            while True:
                for path in ("metrics", "status.json"):
                    DIRECT.open(url + path).read()
                share = share_of_monitor(job.pid) or share
                time.sleep(1)
        except OSError:
            return await_cpu_seconds(job), share


def count_instructions(dflow, text, rows, folder):
    build(dflow, text, folder)
    command = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "./job", "--quiet", "-p1", f"rows={rows}"]
    report = subprocess.run(command, cwd=folder, check=True, stderr=subprocess.PIPE, text=True).stderr
    return int(re.search(r"I +refs: +([\d,]+)", report)[1].replace(",", ""))


def main():
    parser = parser_for(__doc__, runs=5)
    parser.add_argument("--baseline", type=absolute, help="another dflow, to compare instructions with")
    parser.add_argument("--scale", type=float, default=1, help="of the rows; a job must outlast a scrape")
    options = parser.parse_args()
    print_heading("Job", "Monitor's threads", "Watched over unwatched", "Instructions over baseline")
    worst = 0
    for title, (rows, chain) in WORKLOADS.items():
        with tempfile.TemporaryDirectory() as name:
            folder, text = Path(name), f"{NUMBERS}sink out = {chain}\n"
            build(options.dflow, text, folder)
            command, ratios, shares = ["./job", f"rows={int(rows * options.scale)}"], [], []
            for _ in range(options.runs):
                unwatched = await_cpu_seconds(subprocess.Popen([*command, "--quiet"], cwd=folder))
                watched, share = run_watched(command, folder)
                ratios.append(watched / unwatched)
                shares.append(share)
            worst, more = max(worst, statistics.median(shares)), ""
            if options.baseline:
                ours, theirs = (
                    count_instructions(each, text, rows // 80, folder) for each in (options.dflow, options.baseline)
                )
                more = f"{ours / theirs:.4f}"
            print_row(title, f"{statistics.median(shares):.3%}", f"{statistics.median(ratios):.3f}", more)
    return worst >= LIMIT


if __name__ == "__main__":
    sys.exit(main())
