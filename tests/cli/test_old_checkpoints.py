"""What any release stored must open in this one."""

import gzip
import json
import shutil
import tarfile
from pathlib import Path

from workspace import Workspace

KEPT = Path(__file__).resolve().parents[1] / "checkpoints"
KINDS = """source aggregate ordered dedupe latest running changing_groups final_rows sessions counting_windows join
session_join interval_join as_of_join changing_lookup user_operator orderBy toFile toDirectory""".split()


class OldCheckpoints(Workspace):
    def assert_finishes(self, *flags, says=""):
        self.finish(self.start("./job", "--checkpoints", "checkpoints", *flags), says=says)
        files = [path for path in (self.folder / "out").rglob("*") if path.is_file()]
        rows = sorted(line for path in files for line in path.read_text().splitlines())
        self.assertEqual(rows, gzip.decompress((KEPT / "rows.txt.gz").read_bytes()).decode().splitlines())
        for name in ("out", "checkpoints"):
            shutil.rmtree(self.folder / name)

    def assert_holds_every_kind(self):
        newest = json.loads(self.dflow("state", "checkpoints", "--format=json").splitlines()[-1])
        self.assertEqual({state["kind"] for state in newest["operators"] if state["bytes"]}, set(KINDS))
        for state in newest["operators"]:
            entries = list(map(json.loads, self.dflow("state", "checkpoints", state["id"]).splitlines()))
            self.assertEqual(bool(entries), state["bytes"] > 0, state)

    def test_each_gives_the_rows_of_an_uninterrupted_run(self):
        self.dflow("build", KEPT / "every_kind.dflow", "-o", "job")
        self.assert_finishes()
        archives = sorted(KEPT.glob("version-*/*.tar.gz"))
        self.assertTrue(archives)
        for archive in archives:
            for state, parallelism in [("memory", "3"), ("rocksdb", "1")]:
                with self.subTest(archive=archive, state=state), tarfile.open(archive) as packed:
                    packed.extractall(self.folder)
                    if state == "memory":
                        self.assert_holds_every_kind()
                        self.dflow("check", KEPT / "every_kind.dflow", "--against", "checkpoints")
                    parallelism = "2" if "unaligned" in archive.name else parallelism
                    self.assert_finishes("--state", state, "-p", parallelism, says="resuming from")
