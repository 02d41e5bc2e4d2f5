"""What any release stored must open in this one."""

import gzip
import json
import shutil
from pathlib import Path

from workspace import Workspace

KEPT = Path(__file__).resolve().parents[1] / "checkpoints"
KINDS = """source aggregate ordered dedupe latest running changing_groups final_rows sessions counting_windows join
session_join interval_join as_of_join changing_lookup user_operator orderBy toFile toDirectory""".split()


class OldCheckpoints(Workspace):
    def rows(self):
        files = [path for path in (self.folder / "out").rglob("*") if path.is_file()]
        binary = [path for path in files if path.suffix in (".avro", ".parquet")]
        text = self.finish(self.start("./read_back")) if binary else ""
        return sorted((text + "".join(path.read_text() for path in files if path not in binary)).splitlines())

    def assert_finishes(self, job, *flags, says=""):
        self.finish(self.start("./job", "--checkpoints", "checkpoints", *flags), says=says)
        self.assertEqual(self.rows(), gzip.decompress((job / "rows.txt.gz").read_bytes()).decode().splitlines())
        for name in ("out", "checkpoints"):
            shutil.rmtree(self.folder / name)

    def stored_kinds(self):
        newest = json.loads(self.dflow("state", "checkpoints", "--format=json").splitlines()[-1])
        for state in newest["operators"]:
            entries = list(map(json.loads, self.dflow("state", "checkpoints", state["id"]).splitlines()))
            self.assertEqual(bool(entries), state["bytes"] > 0, state)
        return {state["kind"] for state in newest["operators"] if state["bytes"]}

    def assert_each_restores(self, job):
        """Returns the kinds of state that each holds."""
        self.dflow("build", job / "job.dflow", "-o", "job")
        self.assert_finishes(job)
        kinds = []
        for archive in sorted(job.glob("version-*/*.tar.gz")):
            for state, parallelism in [("memory", "3"), ("rocksdb", "1")]:
                with self.subTest(archive=archive, state=state):
                    shutil.unpack_archive(archive, self.folder)
                    if state == "memory":
                        kinds.append(self.stored_kinds())
                        self.dflow("check", job / "job.dflow", "--against", "checkpoints")
                    parallelism = "2" if "unaligned" in archive.name else parallelism
                    says = "has already finished" if "finished" in archive.name else "resuming from"
                    self.assert_finishes(job, "--state", state, "-p", parallelism, says=says)
        self.assertTrue(kinds)
        return kinds

    def test_each_kind_of_state(self):
        for kinds in self.assert_each_restores(KEPT / "every_kind"):
            self.assertEqual(kinds, set(KINDS))

    def test_each_aggregator_key_and_format(self):
        shutil.unpack_archive(KEPT / "every_form/input.tar.gz", self.folder)
        self.dflow("build", KEPT / "every_form/read_back.dflow", "-o", "read_back")
        self.assert_each_restores(KEPT / "every_form")
