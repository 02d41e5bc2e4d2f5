"""Adds the checkpoints of a new format version: `python3 make.py DFLOW version-N [JOB...]`.

Those of old versions never change, nor do the jobs beside them, their input or their rows."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
# A sink's state names its directory.
FOLDER = Path("/tmp/dflow-checkpoint")
# By job and archive: its arguments, and the signal that stops it.
VARIANTS = {
    "every_kind": {
        "memory": ("rate=100", signal.SIGTERM),
        "rocksdb": ("rate=100 --state=rocksdb", signal.SIGTERM),
        "unaligned": ("rate=100 --unaligned", signal.SIGKILL),
    },
    "every_form": {
        "memory": ("delay=100000", signal.SIGTERM),
        "rocksdb": ("delay=100000 --state=rocksdb --state-memory=1", signal.SIGTERM),
        "finished": ("", None),
    },
}


def run(arguments, stop):
    """`dflow state` should then show it part of the way through each source. If not, make it again."""
    command = ["./job", "-p2", "--checkpoints=checkpoints", "--keep-checkpoints=1", "--checkpoint-every=200ms"]
    environment = {**os.environ, "DFLOW_CHUNK_BYTES": "200"}
    with subprocess.Popen(command + arguments.split(), cwd=FOLDER, env=environment, stdout=subprocess.PIPE) as job:
        if stop:
            # A job that does not say when it has come far enough has a rate.
            select.select([job.stdout], [], [], 3.6 if "rate=" in arguments else None)
            job.send_signal(stop)
        job.communicate()


def undo_last_commit(dflow):
    state = json.loads(subprocess.check_output([dflow, "state", FOLDER / "checkpoints", "all:sink"]))
    for part in state["pending"]:
        if (path := FOLDER / "out/parts" / part["name"]).exists():
            path.rename(path.with_name(part["ticket"]))
    for path in [*FOLDER.glob("out/*.*"), *FOLDER.glob("checkpoints/*/committed")]:
        path.unlink()


def make(dflow, job, arguments, stop, archive):
    FOLDER.mkdir()
    subprocess.run([dflow, "build", job / "job.dflow", "-o", FOLDER / "job"], check=True)
    for packed in job.glob("input.tar.gz"):
        shutil.unpack_archive(packed, FOLDER)
    run(arguments, stop)
    undo_last_commit(dflow)
    with tarfile.open(archive, "x:gz") as packed:
        for name in ("checkpoints", "out"):
            packed.add(FOLDER / name, name)
    shutil.rmtree(FOLDER)


if __name__ == "__main__":
    dflow, version, *jobs = sys.argv[1:]
    for job in jobs or VARIANTS:
        (HERE / job / version).mkdir()
        for variant, (arguments, stop) in VARIANTS[job].items():
            make(Path(dflow).resolve(), HERE / job, arguments, stop, HERE / job / version / f"{variant}.tar.gz")
