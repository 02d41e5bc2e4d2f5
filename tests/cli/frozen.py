"""Checkpoints of connectors, which a real job stored once and which each release must restore.

A checkpoint refers to things outside it: an inode, a table, an upload. A test makes those again, and where the system
chooses their numbers, it puts those in the checkpoint. The rest is restored as it was stored.

With DFLOW_FREEZE=version-N, a test first adds the archives of that version."""

import json
import os
import shutil
import signal
import tarfile
from pathlib import Path

from background import program
from checkpoint_format import edited

KEPT = Path(__file__).resolve().parents[1] / "checkpoints"
# So that only a start and a stop take one.
FLAGS = ("-p", "2", "--checkpoints", "ckpt", "--checkpoint-every", "1h", "--keep-checkpoints", "1")


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


class Frozen:
    """For a WithJobs, whose job is in the folder JOB of tests/checkpoints/."""

    JOB: str
    SCENES = ("stopped",)

    def make(self, scene):
        """Runs the job, and leaves the checkpoint in `ckpt`, and perhaps `printed.jsonl`."""
        raise NotImplementedError

    def resume(self):
        raise NotImplementedError

    def frozen_job(self, *flags, **params):
        return self.start_job(KEPT / self.JOB / "job.dflow", *FLAGS, *flags, **params)

    def piped_job(self, *arguments):
        return self.start(program(KEPT / self.JOB / "job.dflow"), *FLAGS, *arguments)

    def feed_and_stop(self, rows, *arguments):
        """For a job that reads standard input, and prints a line for each row."""
        job = self.piped_job(*arguments)
        job.stdin.write(as_lines(rows))
        job.stdin.flush()
        for _ in rows:
            self.assertTrue(job.stdout.readline())
        job.send_signal(signal.SIGTERM)
        self.assertEqual(job.wait(), 143, job.stderr.read())

    def feed_to_the_end(self, rows, *arguments):
        self.finish(self.piped_job(*arguments), says="resuming from", given=as_lines(rows))

    def checkpoint(self):
        return self.folder / f"ckpt/checkpoint-{self.newest_checkpoint()}"

    def state(self, state_id):
        return json.loads(self.dflow("state", "ckpt", state_id))

    def edited(self, state_id, kind):
        return edited(self.checkpoint(), state_id, kind)

    def start_afresh(self):
        self.doCleanups()
        self.setUp()

    def freeze(self, scene, archive):
        self.make(scene)
        archive.parent.mkdir(exist_ok=True)
        with tarfile.open(archive, "x:gz", format=tarfile.USTAR_FORMAT) as packed:
            for path in (self.folder / "ckpt", *self.folder.glob("printed.jsonl")):
                packed.add(path, path.name)

    def test_each_version_restores(self):
        for scene in self.SCENES if "DFLOW_FREEZE" in os.environ else ():
            self.freeze(scene, KEPT / self.JOB / os.environ["DFLOW_FREEZE"] / f"{scene}.tar.gz")
            self.start_afresh()
        archives = sorted((KEPT / self.JOB).glob("version-*/*.tar.gz"))
        self.assertEqual({archive.name for archive in archives}, {f"{scene}.tar.gz" for scene in self.SCENES})
        for archive in archives:
            with self.subTest(archive=archive.relative_to(KEPT)):
                shutil.unpack_archive(archive, self.folder)
                self.resume()
            self.start_afresh()
