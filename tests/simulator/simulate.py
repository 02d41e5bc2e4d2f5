"""Runs pipelines in the simulator, and compares what they commit with the rows of a run that nothing interrupts.

A pipeline is a file in traps/, or a number from which tests/model/ makes one, with its input and its rows."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "model"))
from generate import differences, generate, tally
from inputs import write_trap_inputs

TRAPS = Path(__file__).with_name("traps")
STRICT = {"UBSAN_OPTIONS": "print_stacktrace=1"}
# What is stateless shows a lost row even where the guarantee allows doubles.
COPIES = """
sink copy = in0 |> map({ sink: "copy", row: { .v, .k } })
  |> toDirectory("out/copy", json(), partitionBy: { odd: .row.v % 2 })
sink sorted = in0 |> map({ sink: "sorted", row: .v }) |> toFile("sorted.jsonl", json(), orderBy: .row)
"""


class Failure(Exception):
    pass


def run(command, folder, **settings):
    environment = {**os.environ, **STRICT, **settings}
    try:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=280)
    except subprocess.TimeoutExpired as expired:
        raise Failure(f"it did not end, at {(expired.stdout or b'').decode().rpartition('# ')[2][:20]}") from None
    if done.returncode:
        last_seed = done.stdout.rpartition("# ")[2].partition("\n")[0]
        raise Failure(f"{last_seed}: it ended with {done.returncode}:\n{done.stderr[-3000:]}")
    sys.stderr.write(done.stderr if "trace" in command else "")
    return done.stdout


def build(dflow, folder, output, flags=""):
    run([dflow, "build", "job.dflow", "-o", output], folder, DFLOW_CFLAGS=f"{os.getenv('DFLOW_CFLAGS', '')} {flags}")


class Trap:
    def __init__(self, name, dflow, folder):
        (folder / "job.dflow").write_text((TRAPS / f"{name}.dflow").read_text())
        write_trap_inputs(folder)
        build(dflow, folder, "native")
        run(["./native", "--quiet"], folder)
        written = list(folder.rglob("*.jsonl"))
        self.expected = self.tally(line for path in written for line in path.read_text().splitlines())
        for path in written:
            path.unlink()
        if not self.expected["rows"]:
            raise Failure("it has no rows")

    @staticmethod
    def tally(lines):
        return {"rows": Counter(lines)}


class Generated:
    tally = staticmethod(tally)

    def __init__(self, number, folder):
        case = generate(number, sink='toDirectory("out/{name}", json())', sizes=(150,))
        (folder / "job.dflow").write_text(case.text + COPIES)
        given = case.inputs[0]
        given.write(folder)
        rows = [{"v": v, "k": k} for name, text in given.files.items() if "in0/" in name for v, k in read(name, text)]
        copies = [{"sink": "copy", "row": row} for row in rows] + [{"sink": "sorted", "row": row["v"]} for row in rows]
        self.expected = {**given.expected, **tally(map(json.dumps, copies))}


def read(name, text):
    if name.endswith(".json"):
        return [(row["v"], row["k"]) for row in map(json.loads, text.splitlines())]
    cells = [line.split(",") for line in text.splitlines()[1:]]
    return [(int(row[0]), int(row[1]) if row[1] else None) for row in cells]


def judge(pipeline, report, totals):
    heading, *lines = report.splitlines()
    _, seed, mode, lives, _, restored, _, checkpoints, _ = heading.split()
    actual, expected = pipeline.tally(lines), pipeline.expected
    totals.update(
        {"seeds": 1, mode: 1, "lives": int(lives), "restores": int(restored), "checkpoints": int(checkpoints)}
    )
    if mode == "at-least-once" and int(restored):
        expected = {sink: rows for sink, rows in expected.items() if sink in ("copy", "sorted")}
        actual = {sink: actual[sink] & rows for sink, rows in expected.items()}
    if wrong := differences(expected, actual):
        raise Failure("\n".join([f"seed {seed} ({mode}):", *wrong]))


def simulate(name, options, folder, totals):
    pipeline = Generated(int(name), folder) if name.isdigit() else Trap(name, options.dflow, folder)
    build(options.dflow, folder, "simulated", "-Ddf_main=df_simulator_main")
    first = options.first if options.first is not None else 1000 * int(name) if name.isdigit() else 0
    command = ["./simulated", str(first), str(options.seeds), *(["trace"] if options.trace else [])]
    reports = ("\n" + run(command, folder, TMPDIR=str(folder), DFLOW_BATCH_BYTES="300")).split("\n# ")[1:]
    if len(reports) != options.seeds:
        raise Failure(f"it ran {len(reports)} seeds")
    for report in reports:
        judge(pipeline, report, totals)


def expand(names):
    for name in names:
        first, _, last = name.partition("-")
        if name == "traps":
            yield from sorted(path.stem for path in TRAPS.glob("*.dflow"))
        else:
            yield from map(str, range(int(first), int(last) + 1)) if last else [name]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dflow", type=os.path.abspath)
    parser.add_argument("pipelines", nargs="+", help="a trap's name, `traps`, a number, or a range such as 1-100")
    parser.add_argument("--seeds", type=int, default=100, help="for each pipeline")
    parser.add_argument("--first", type=int, help="the first seed")
    parser.add_argument("--trace", action="store_true", help="say what happens in each life of the job")
    parser.add_argument("--keep", type=Path, help="leave each pipeline and its inputs in this folder")
    options = parser.parse_args()

    totals = Counter()
    for name in expand(options.pipelines):
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)) / name
            folder.mkdir(parents=True)
            try:
                simulate(name, options, folder, totals)
            except Failure as failure:
                totals["failed pipelines"] += 1
                replay = f"python3 {sys.argv[0]} {options.dflow} {name} --seeds 1 --trace --first SEED"
                print(f"pipeline {name}, {failure}\nto replay: {replay}\n", flush=True)
    print(", ".join(f"{count} {what}" for what, count in totals.items()))
    sys.exit(1 if totals["failed pipelines"] or not totals["restores"] else 0)


if __name__ == "__main__":
    main()
