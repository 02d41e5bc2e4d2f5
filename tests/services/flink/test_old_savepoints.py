"""What any release stored on Flink must open in this one."""

import gzip
import shutil

from on_flink import ROOT, OnFlink

KEPT = ROOT / "tests/checkpoints/every_kind"


class OldSavepoints(OnFlink):
    def resume(self, *flags, **outcome):
        self.run_job((KEPT / "job.dflow").read_text(), "--checkpoints=checkpoints", *flags, **outcome)

    def rows(self):
        files = [path for path in (self.folder / "out").rglob("*") if path.is_file()]
        return sorted(line for path in files for line in path.read_text().splitlines())

    def test_each_gives_the_remaining_rows_at_another_parallelism(self):
        expected = gzip.decompress((KEPT / "rows.txt.gz").read_bytes()).decode().splitlines()
        archives = sorted(KEPT.glob("flink/version-*.tar.gz"))
        self.assertTrue(archives)
        for archive in archives:
            with self.subTest(archive=archive):
                shutil.unpack_archive(archive, self.folder)
                self.assertTrue(0 < len(self.rows()) < len(expected))
                self.resume("-p3", says="/checkpoints/savepoint")
                self.assertEqual(self.rows(), expected)
            for name in ("out", "checkpoints"):
                shutil.rmtree(self.folder / name)

    def test_one_changed_byte_is_refused(self):
        shutil.unpack_archive(KEPT / "flink/version-1.tar.gz", self.folder)
        before = self.rows()
        (path,) = (path for path in self.folder.glob("checkpoints/*/*") if b"\ncopy 7\n" in path.read_bytes())
        path.write_bytes(path.read_bytes().replace(b"\ncopy 7\n", b"\ncopy 8\n"))
        self.resume("-p1", status=1, says="the stored state `copy:sink` is damaged: its checksum is wrong")
        self.assertEqual(self.rows(), before)
