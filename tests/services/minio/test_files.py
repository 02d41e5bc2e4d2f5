"""`fromFile` and `toFile` on S3."""

import gzip
import os
import subprocess
import tempfile
from pathlib import Path

from bucket import BucketTest
from workspace import DFLOW

JOBS = {
    "copy": """param input: string
param output: string = "/dev/stdout"
source rows: { n: int, text: string } = fromFile(input, csv())
sink out = rows |> toFile(output, csv(), orderBy: .n)
""",
    "write_parquet": """param output: string
source numbers: int = fromSequence(count: 200_000)
let rows = numbers |> map({ text: sha256("${it}"), n: it })
sink file = rows |> toFile("${output}/file.parquet", parquet(compression: "none"))
sink parts = rows |> toDirectory("${output}/parts", parquet(), partitionBy: { odd: .n % 2 })
""",
    "read_parquet": """param input: string
source rows: { n: int, text: string, odd: int? } = fromFile(input, parquet())
sink out = rows |> filter(.text == sha256("${.n}")) |> aggregate({ n: sum(.n), odd: sum(.odd ?? 0) }) |> print(csv())
""",
    "echo": """param input: string
source rows: string = fromFile(input, lines())
sink out = rows |> print(lines())
""",
    "follow": """param input: string
source rows: string = fromFile(input, lines(), follow: true)
sink out = rows |> print(lines())
""",
}
TREE = ["b.csv", "a.json", "sub/c.csv", "sub/deep/e.csv", "subway.csv", "_SUCCESS", ".part.csv", "_tmp/x.csv"]


def table(numbers):
    return b"n,text\n" + b"".join(b'%d,"%s,\n"\n' % (n, b"%d" % (n * n) * 8) for n in numbers)


class Files(BucketTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.jobs = Path(scratch.name)
        for name, text in JOBS.items():
            (cls.jobs / f"{name}.dflow").write_text(text)
            subprocess.check_call([DFLOW, "build", f"{name}.dflow"], cwd=cls.jobs)

    def job(self, name, *arguments, status=0, says="", **environment):
        return self.finish(self.start(self.jobs / name, *arguments, **environment), status, says)

    def test_large_objects_are_copied_at_any_parallelism(self):
        data = table(range(200_000))
        self.plant("dt=1/a b%+é", data)
        self.plant("packed", gzip.compress(data, 0))
        for name, threads in [("dt=1/a b%+é", 1), ("dt=1/a b%+é", 5), ("packed", 3)]:
            output = f"{self.place}/out {threads}"
            self.job("copy", f"input={self.place}/{name}", f"output={output}", f"--parallelism={threads}")
            self.assertTrue(self.contents()[f"out {threads}"] == data, output)
        self.assertEqual((self.unfinished(), list((self.folder / "tmp").iterdir())), (0, []))

    def test_parquet_is_written_and_read(self):
        self.job("write_parquet", f"output={self.place}")
        for name, odd in ("file.parquet", 0), ("parts", 100_000):
            output = self.job("read_parquet", f"input={self.place}/{name}", "--parallelism=3")
            self.assertEqual(output, f"n,odd\n{sum(range(200_000))},{odd}\n")

    def test_a_path_names_what_it_would_on_disk(self):
        for name in [*TREE, "a[1].csv", "a1.csv"]:
            self.plant(name, name.encode())
            self.put(f"local/{name}", name)
        self.plant("marker/", b"")
        self.plant("empty.csv", b"")
        self.put("local/empty.csv", "")
        paths = ["", "sub", "sub/", "*", "*.csv", "s*", "*/c.csv", "**/*.csv", "sub/**", "_*", "_SUCCESS", "a[1].csv"]
        for path in [*paths, "[ab].*", "empty.csv"]:
            remote, local = (self.job("echo", f"input={root}/{path}") for root in [self.place, "local"])
            self.assertCountEqual(remote.split(), local.split(), path)

    def test_naming_nothing_fails(self):
        self.plant("abc", b"x")
        self.job("echo", f"input={self.place}/ab", status=3, says="there is no such object or folder")
        self.job("echo", f"input={self.place}/*.csv", status=3, says=f"no object matches {self.place}/*.csv")
        self.job("echo", "input=s3://absent/a", status=3, says="there is no such bucket")
        self.job("follow", f"input={self.place}", status=2, says="`follow` is for local files only")

    def test_an_object_that_is_replaced_while_it_is_read_stops_the_job(self):
        self.plant("a", b"old line\n" * 4_000_000)
        job = self.start(self.jobs / "echo", f"input={self.place}/a", "--parallelism=1")
        os.read(job.stdout.fileno(), 1)
        self.plant("a", b"new line\n" * 4_000_000)
        self.assertNotIn("new", self.finish(job, 3, "it was replaced while it was being read"))

    def test_a_failed_job_keeps_the_previous_output(self):
        self.plant("in.csv", table([1]) + b"x,y\n")
        self.plant("out.csv", b"old")
        says = f"{self.place}/in.csv:4"
        self.job("copy", f"input={self.place}/in.csv", f"output={self.place}/out.csv", status=1, says=says)
        self.assertEqual((self.contents()["out.csv"], self.unfinished()), (b"old", 0))

    def test_an_output_that_cannot_be_written_fails_before_the_input_ends(self):
        for output, status, says in [("s3://absent/a", 3, "no such bucket"), (f"{self.place}/", 2, "names no object")]:
            job = self.start(self.jobs / "copy", "input=-", f"output={output}")
            job.wait(60)
            self.finish(job, status, says)
