"""Checks on random programs that the compiler and a job compute the same.

Each program must pass `dflow check`, and its C must compile without a warning. Each of its functions is then called
three ways: by the folder, by the job on a row that has been through a channel, and by the job on constants, which the
emitter writes as literals. All must give the same value, or the same fault on the same line.
"""

import argparse
import collections
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from programs import Writer
from values import literal

INCLUDE = Path(__file__).resolve().parents[2] / "runtime/include"
STRICT = ["-std=gnu11", "-O2", "-Wall", "-Wextra", "-Werror", f"-I{INCLUDE}", "-S", "-o", os.devnull]
FUNCTIONS = 12


class Disagreement(Exception):
    pass


def write_program(seed):
    """The job, and the same functions with a constant for each call."""
    draw = random.Random(seed)
    writer = Writer(draw)
    for _ in range(FUNCTIONS):
        writer.add_function()

    types, values, results, constants, faults = [], [], [], [], []
    for function in writer.functions:
        name = function.name
        literals = [literal(draw, each.type) for each in function.parameters]
        types += [f"{name}_{i}: {each.type}" for i, each in enumerate(function.parameters)]
        values += [f"{name}_{i}: {text}" for i, text in enumerate(literals)]
        on_row = f"{name}({', '.join(f'.{name}_{i}' for i in range(len(literals)))})"
        on_constants = f"{name}({', '.join(literals)})"
        results += [f"{name}: try toJson({on_row})", f"{name}_literal: try toJson(keep(try {on_constants}, it)!)"]
        faults.append(f'{name}_fault: failing == "{name}" && toJson({on_row}) == ""')
        constants.append(f"let {name}_folded = toJson({on_constants})")

    def record(fields):
        return "{\n  " + ",\n  ".join(fields) + "\n}"

    functions = "\n".join(writer.declarations())
    job = f"""{functions}
fn keep<V, R>(value: V, row: R) -> V = value
param failing: string = ""
source rows: {record(types)} = fromList([{record(values)}])
sink out = rows |> rebalance() |> map({record(results + faults)}) |> print()
"""
    return job, "\n".join([functions] + constants) + "\n"


def run(*command, folder, status=0):
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=250, check=False)
    output, errors = done.stdout.decode(), done.stderr.decode(errors="replace")
    if done.returncode != status:
        raise Disagreement(f"{' '.join(command)} ended with {done.returncode}:\n{errors[:3000]}")
    return output if status == 0 else errors


def compare(name, folded, row, folder):
    if "unknown" in folded:
        return "too costly to fold"
    for computed in (row[name], row[f"{name}_literal"]):
        if computed != folded.get("value"):
            raise Disagreement(f"{name} folds to {folded}, but the job gives {computed}")
    if "value" in folded:
        return "same value"
    errors = run("./job", "--quiet", f"failing={name}", folder=folder, status=1)
    if f"job.dflow:{folded['line']}:" not in errors or folded["fault"] not in errors:
        raise Disagreement(f"{name} folds to {folded}, but the job says {errors[:500]}")
    return "same fault"


def check(seed, options, folder):
    for name, text in zip(("job.dflow", "constants.dflow"), write_program(seed)):
        (folder / name).write_text(text, encoding="utf-8")
    run(options.dflow, "check", "job.dflow", folder=folder)
    run(options.dflow, "build", "job.dflow", "--emit", "c", "-o", "job.c", folder=folder)
    run("cc", *STRICT, "job.c", folder=folder)
    run(options.dflow, "build", "job.dflow", "-o", "job", folder=folder)
    row = json.loads(run("./job", "--quiet", "-p", "2", folder=folder))
    folded = json.loads(run(options.fold, "constants.dflow", folder=folder))
    return [compare(f"f{i}", folded[f"f{i}_folded"], row, folder) for i in range(FUNCTIONS)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dflow", type=os.path.abspath)
    parser.add_argument("fold", type=os.path.abspath, help="the program built from fold_constants.c")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--programs", type=int, default=4)
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave the last program there")
    options = parser.parse_args()

    counts = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DFLOW_CACHE"] = scratch
        for seed in range(options.first, options.first + options.programs):
            try:
                counts.update(check(seed, options, options.keep or Path(scratch)))
            except Disagreement as disagreement:
                sys.exit(f"seed {seed}: {disagreement}")
    print(f"{options.programs} programs: " + ", ".join(f"{count} {what}" for what, count in counts.most_common()))
    if not counts["same value"]:
        sys.exit("no value was compared")


if __name__ == "__main__":
    main()
