"""Adds the checkpoints of a new format version: `python3 make.py DFLOW version-N`. Those of old ones never change."""

import shutil
import signal
import subprocess
import sys
import tarfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
# A sink's state names its directory.
FOLDER = Path("/tmp/dflow-checkpoint")
VARIANTS = {
    "memory": ([], signal.SIGTERM),
    "rocksdb": (["--state", "rocksdb"], signal.SIGTERM),
    "unaligned": (["--unaligned"], signal.SIGKILL),
}


def make(dflow, flags, stop, archive):
    FOLDER.mkdir()
    subprocess.run([dflow, "build", HERE / "every_kind.dflow", "-o", FOLDER / "job"], check=True)
    command = ["./job", "rate=100", "-p", "2", "--checkpoints", "checkpoints", "--keep-checkpoints", "1"]
    with subprocess.Popen([*command, "--checkpoint-every", "1s", *flags], cwd=FOLDER) as job:
        time.sleep(3.6)
        job.send_signal(stop)
    with tarfile.open(archive, "x:gz") as packed:
        for name in ("checkpoints", "out"):
            packed.add(FOLDER / name, name)
    shutil.rmtree(FOLDER)


if __name__ == "__main__":
    (HERE / sys.argv[2]).mkdir()
    for variant, (flags, stop) in VARIANTS.items():
        make(Path(sys.argv[1]).resolve(), flags, stop, HERE / sys.argv[2] / f"{variant}.tar.gz")
