"""The frozen checkpoints of connectors that need no server. tests/services/ has the rest."""

import re
import shutil

from background import WithJobs
from checkpoint_format import SOURCE
from frozen import KEPT, Frozen

SCHEMA = "row.proto"


def messages(*ids):
    return b"".join(bytes([2, 8, each]) for each in ids)


class WithSchema(WithJobs):
    def setUp(self):
        super().setUp()
        shutil.copy(KEPT / SCHEMA, self.folder)


class FollowedFiles(Frozen, WithSchema):
    JOB = "followed"
    FILES = {"in/a.pb": messages(1, 3, 5), "in/b.pb": messages(2, 4)[:-1]}

    def make(self, scene):
        for name, contents in self.FILES.items():
            self.put(name, contents)
        job = self.frozen_job("--guarantee", "at-least-once", "--checkpoint-every", "200ms", schema=SCHEMA)
        job.await_rows(4)
        self.await_checkpoint(job, self.newest_checkpoint() + 1)
        job.kill()  # The checkpoint of a stop would be aligned.

    def resume(self):
        self.assertIn("at-least-once", self.dflow("state", "ckpt"))
        self.put("in/a.pb", messages(1, 3, 5, 7))
        self.put("in/b.pb", messages(2, 4))
        with self.edited("rows:source", SOURCE) as source:
            for split in source["splits"]:
                inode = (self.folder / split["shown_name"].decode()).stat().st_ino
                split["name"] = re.sub(rb"\d+", b"%d" % inode, split["name"])
        (self.folder / "in/a.pb").rename(self.folder / "in/a.rotated")
        job = self.frozen_job(schema=SCHEMA)
        job.await_rows(2)
        self.assertCountEqual(job.stop(), [{"id": 7, "seen": 4}, {"id": 4, "seen": 2}])
        self.assertNotIn("warning", job.errors())


class FileOfProtobuf(Frozen, WithSchema):
    JOB = "to_protobuf"

    def make(self, scene):
        self.feed_and_stop([{"id": 1}, {"id": 2}], f"schema={SCHEMA}")

    def resume(self):
        self.feed_to_the_end([{"id": 3}], f"schema={SCHEMA}")
        self.assertEqual((self.folder / "out.pb").read_bytes(), messages(1, 2, 3))
