"""`replay.py FOLDER [TARGET...]` runs the targets that were built there on their seeds."""

import subprocess
import sys
import tempfile
from pathlib import Path

from seeds import TARGETS, Damaged, save_seeds


def faults_of(program, saved):
    run = subprocess.run([program, *saved], stdout=subprocess.PIPE, text=True)
    verdicts = run.stdout.split()
    for (path, seed), verdict in zip(saved.items(), verdicts):
        if (verdict == "refused") != isinstance(seed, Damaged):
            yield f"{path.name} is {verdict}: {seed[:200]}"
    if run.returncode or not verdicts:
        yield f"it ended with status {run.returncode} at seed-{len(verdicts)}"


def main(folder, *targets):
    faults = []
    for target in targets or TARGETS:
        with tempfile.TemporaryDirectory() as scratch:
            saved = save_seeds(target, Path(scratch))
            faults += [f"{target}: {fault}" for fault in faults_of(Path(folder) / f"fuzz_{target}", saved)]
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
