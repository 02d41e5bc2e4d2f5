"""Adds Flink's savepoint of a new format version: `FLINK_LIB=... python3 make_savepoint.py DFLOW version-N`.

Those of old versions never change. tests/services/flink/test_old_savepoints.py restores them all."""

import shutil
import signal
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from make import FOLDER, HERE

JOB = HERE / "every_kind"
FLAGS = "--engine=flink -p2 --checkpoints=checkpoints --checkpoint-every=500ms rate=40"


def is_half_done():
    return any('recent {"id":300,' in part.read_text() for part in FOLDER.glob("out/parts/part-*"))


def run_half(dflow):
    with subprocess.Popen([dflow, "run", "job.dflow", *FLAGS.split()], cwd=FOLDER) as job:
        while job.poll() is None and not is_half_done():
            time.sleep(0.1)
        job.terminate()
    if job.returncode != 128 + signal.SIGTERM:
        sys.exit("the job was not stopped part of the way through")


def make(dflow, archive):
    FOLDER.mkdir()
    shutil.copy(JOB / "job.dflow", FOLDER)
    run_half(dflow)
    (savepoint,) = FOLDER.glob("checkpoints/savepoint-*")
    with tarfile.open(archive, "x:gz") as packed:
        packed.add(savepoint, "checkpoints/savepoint")
        packed.add(FOLDER / "out", "out")
    shutil.rmtree(FOLDER)


if __name__ == "__main__":
    dflow, version = sys.argv[1:]
    make(Path(dflow).resolve(), JOB / "flink" / f"{version}.tar.gz")
