"""Measures `dflow check` on growing pipelines and on each limit. Exits 1 if a target is missed."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from measuring import parser_for

SOURCE = """\
type Order = { id: int, country: string, price: float, discount: float?, ts: timestamp }
source s0: Order = fromFile("orders.csv", csv()) |> eventTime(.ts, lag: 5s)
"""
STEPS = (
    'filter(.price > {n} && startsWith(.country, "N"))',
    "map({{ ...it, price: .price - (.discount ?? {n}.5) }})",
    "keyBy(.id)",
    "dedupe(within: {n}s)",
)
REPORT = """\
sink report = {stream} |> keyBy(.country) |> window(tumbling(1h))
  |> aggregate({{ orders: count(), spend: sum(.price), buyers: countDistinct(.id) }}) |> print()
"""
MOST_GROWTH = 15  # For ten times the operators.
REFUSAL_MILLISECONDS = 1000
REFUSAL_MEGABYTES = 500


class Cost(NamedTuple):
    milliseconds: float
    cpu_milliseconds: float
    megabytes: float


def named_steps(count: int) -> str:
    lets = (f"let s{n} = s{n - 1} |> {STEPS[(n - 1) % len(STEPS)].format(n=n)}\n" for n in range(1, count + 1))
    return SOURCE + "".join(lets) + REPORT.format(stream=f"s{count}")


def one_pipeline(count: int) -> str:
    steps = (f"\n  |> {STEPS[(n - 1) % len(STEPS)].format(n=n)}" for n in range(1, count + 1))
    return SOURCE + REPORT.format(stream="s0" + "".join(steps))


def past_limits() -> dict[str, str]:
    doubling = "".join(f"fn f{n + 1}(s: Stream<Order>) = f{n}(f{n}(s))\n" for n in range(40))
    innermost = "fn f0(s: Stream<Order>) = s |> filter(.id > 0)\n"
    return {
        "file size": "let a = 1\n" * 500_000,
        "nesting": "let a = " + "(" * 2_000_000 + "1" + ")" * 2_000_000,
        "nesting without brackets": "let a = " + "!" * 4_000_000 + "true",
        "chain length": "let a = 1" + "+1" * 2_000_000,
        "nodes as written": "let a = [" + "1," * 2_000_000 + "]",
        "nodes after expansion": SOURCE + doubling + innermost + REPORT.format(stream="f40(s0)"),
    }


def run_once(dflow: Path, path: Path, is_refused: bool) -> Cost:
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen([dflow, "check", path], stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = errors.read(2000).decode(errors="replace")
    if process.returncode != int(is_refused) or ("limit" in said) != is_refused:
        sys.exit(f"dflow check gave exit status {process.returncode}:\n{said}")
    return Cost(elapsed * 1000, (usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / 1000)


def measure(dflow: Path, text: str, runs: int, is_refused: bool = False) -> Cost:
    """The best time, and the most memory, which the kernel never reports below this script's own."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "job.dflow"
        path.write_text(text, encoding="utf-8")
        costs = [run_once(dflow, path, is_refused) for _ in range(runs)]
    return min(costs)._replace(megabytes=max(cost.megabytes for cost in costs))


def show(name: str, cost: Cost, most_milliseconds: float) -> bool:
    is_met = cost.milliseconds < most_milliseconds and cost.megabytes < REFUSAL_MEGABYTES
    verdict = "" if is_met else "  MISSED"
    times = f"{cost.milliseconds:>9.1f}{most_milliseconds:>9.0f}{cost.cpu_milliseconds:>9.1f}"
    print(f"{name:<36}{times}{cost.megabytes:>7.0f}{verdict}")
    return is_met


def main() -> int:
    dflow = parser_for(__doc__).parse_args().dflow
    print(f"{'':<36}{'ms':>9}{'target':>9}{'CPU ms':>9}{'MB':>7}")
    met = [show("30 lines", measure(dflow, named_steps(26), 21), 10)]
    for shape, write in ("named", named_steps), ("in one pipeline", one_pipeline):
        thousand = measure(dflow, write(1000), 11)
        met.append(show(f"1,000 operators, {shape}", thousand, 50))
        ten_thousand = measure(dflow, write(10_000), 5)
        met.append(show(f"10,000 operators, {shape}", ten_thousand, thousand.milliseconds * MOST_GROWTH))
    for limit, text in past_limits().items():
        met.append(show(f"refusing {limit}", measure(dflow, text, 3, is_refused=True), REFUSAL_MILLISECONDS))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
