"""Checks that random functions give the same values, and fault on the same rows, natively and on an SQL engine.

They are those of tests/generated, without what reads a `json` value. A run that the engine gives up, as it may on the
extremes of a type, is counted apart: it gives no rows, and so no wrong ones.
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

sys.path.append(str(Path(__file__).resolve().parents[1] / "generated"))

import programs
from values import literal

FUNCTIONS, ROWS = 6, 8


def leave_out_json():
    for forms in (*programs.FORMS.values(), *programs.FORMS_OF_TYPES.values()):
        forms[:] = [form for form in forms if "parseJson" not in form and "<json" not in form]


def write_program(seed):
    """The functions, and for each the source and sink that call it, inside a `try` and outside."""
    draw = random.Random(seed)
    writer = programs.Writer(draw)
    for _ in range(FUNCTIONS):
        writer.add_function()
    uses = {}
    for function in writer.functions:
        name, parameters = function.name, list(enumerate(function.parameters))
        fields = ", ".join(f"p{i}: {each.type}" for i, each in parameters)
        rows = [", ".join(f"p{i}: {literal(draw, each.type)}" for i, each in parameters) for _ in range(ROWS)]
        listed = "".join(f"  {{ n: {n}, {row} }},\n" for n, row in enumerate(rows))
        call = f"{name}({', '.join(f'.p{i}' for i, _ in parameters)})"
        uses[name] = (
            f"source {name}_rows: {{ n: int, {fields} }} = fromList([\n{listed}])\n"
            f"sink {name}_out = {name}_rows |> map({{ ...it, tried: try {call} }})\n"
            f'  |> map({{ name: "{name}", .n, .tried, plain: if .tried == null then null else {call} }}) |> print()\n'
        )
    return "\n".join(writer.declarations()) + "\n", uses


def run(options, folder, name, text, engine):
    (folder / f"{name}.dflow").write_text(text, encoding="utf-8")
    command = [options.dflow, "run", f"{name}.dflow", "--quiet", "--engine", engine]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return done.returncode, done.stdout.decode().split("\n")[:-1], done.stderr.decode(errors="replace")


def check(seed, options, folder):
    functions, uses = write_program(seed)
    status, native, errors = run(options, folder, f"seed{seed}", functions + "".join(uses.values()), "native")
    if status:
        sys.exit(f"seed {seed} fails natively:\n{errors[:2000]}")
    for name, use in uses.items():
        status, rows, errors = run(options, folder, f"seed{seed}_{name}", functions + use, options.engine)
        wanted = [row for row in native if json.loads(row)["name"] == name]
        if "error[unsupported]" in errors:
            yield "refused"
        elif "failed on input that a native job takes" in errors:
            print(f"seed {seed}, {name}, given up: {errors.strip()[-160:]}", flush=True)
            yield "given up"
        elif status or rows != wanted:
            wrong = [f"wanted {a[:700]}\ngot    {b[:700]}" for a, b in zip(wanted, rows) if a != b]
            print(f"seed {seed}, {name}:", *wrong[:1], errors[:700], sep="\n", flush=True)
            yield "wrong"
        else:
            yield "same"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dflow", type=os.path.abspath)
    parser.add_argument("engine", choices=["duckdb", "spark"])
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--programs", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="leave the programs in this folder")
    options = parser.parse_args()

    leave_out_json()
    counts = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(DFLOW_CACHE=scratch, DFLOW_CFLAGS="-O0")
        for seed in range(options.first, options.first + options.programs):
            counts.update(check(seed, options, options.keep or Path(scratch)))
    print("functions: " + ", ".join(f"{count} {what}" for what, count in counts.most_common()))
    return int(counts["wrong"] > 0 or not counts["same"])


if __name__ == "__main__":
    sys.exit(main())
