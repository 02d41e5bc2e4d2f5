"""Runs random pipelines on random input, and compares their rows with those of a one-thread model."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from generate import differences, generate, tally

TIMEOUT_SECONDS = 120
STRICT = {"TSAN_OPTIONS": "halt_on_error=1:atexit_sleep_ms=0", "UBSAN_OPTIONS": "print_stacktrace=1"}


class Failure(Exception):
    pass


def run(command, folder, settings):
    shown = " ".join([f"cd {folder} &&", *(f"{name}={value}" for name, value in settings.items()), *command])
    environment = {**os.environ, **STRICT, **settings}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{shown}\ndid not end") from None
    if done.returncode:
        raise Failure(f"{shown}\nended with {done.returncode}:\n{done.stderr[-3000:]}")
    return shown, done.stdout.splitlines()


def check(seed, dflow, launches, folder):
    """Gives the number of rows compared."""
    case, draw = generate(seed), random.Random(seed)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "job.dflow").write_text(case.text)
    run([dflow, "build", "job.dflow", "-o", "job"], folder, {})
    for number, given in enumerate(case.inputs):
        given.write(folder / f"input{number}")
        for parallelism in draw.sample(range(1, 9), launches):
            settings = {
                "DFLOW_CHUNK_BYTES": str(int(2 ** draw.uniform(6, 18))),
                "DFLOW_BATCH_BYTES": str(int(2 ** draw.uniform(4, 18))),
            }
            shown, lines = run(["../job", "--quiet", "-p", str(parallelism)], folder / f"input{number}", settings)
            if wrong := differences(given.expected, tally(lines)):
                raise Failure("\n".join([shown, *wrong]))
    return sum(sum(rows.values()) for given in case.inputs for rows in given.expected.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dflow", type=os.path.abspath)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--pipelines", type=int, default=4)
    parser.add_argument("--launches", type=int, default=3, choices=range(1, 9), help="runs on each input")
    parser.add_argument("--keep", type=Path, help="leave each pipeline and its inputs in this folder")
    options = parser.parse_args()

    rows = failures = 0
    for seed in range(options.first, options.first + options.pipelines):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["DFLOW_CACHE"] = scratch
            try:
                rows += check(seed, options.dflow, options.launches, (options.keep or Path(scratch)) / f"seed{seed}")
            except Failure as failure:
                failures += 1
                replay = f"{sys.argv[0]} {options.dflow} --first {seed} --pipelines 1 --launches {options.launches}"
                print(f"seed {seed}: {failure}\nto replay: python3 {replay} --keep FOLDER\n", flush=True)
    print(f"{options.pipelines} pipelines, {rows} rows, {failures} failed")
    sys.exit(1 if failures or not rows else 0)


if __name__ == "__main__":
    main()
