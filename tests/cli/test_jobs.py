import gzip
import signal
import subprocess
import tempfile
from pathlib import Path

from workspace import DFLOW, NUMBERS, Workspace

COPY = """param input: string
param output: string = "/dev/stdout"
source rows: { n: int } = fromFile(input, csv())
sink out = rows |> toFile(output, json(), orderBy: .n)
"""


def table(values):
    return "".join(f"{value}\n" for value in ["n", *values]).encode()


def zstd(data):
    return subprocess.check_output(["zstd", "--quiet", "--stdout"], input=data)


class Files(Workspace):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        Path(scratch.name, "copy.dflow").write_text(COPY)
        subprocess.check_call([DFLOW, "build", "copy.dflow"], cwd=scratch.name)
        cls.job = Path(scratch.name, "copy")

    def copy(self, *arguments, status=0, says="", given=None):
        return self.finish(self.start(self.job, "-p", "3", *arguments), status, says, given)

    def test_compression_and_utf16_are_recognised_by_content(self):
        values = list(range(100_000))
        for pack in gzip.compress, zstd, lambda data: data.decode().encode("utf-16"):
            self.put("data", pack(table(values)))
            self.assert_column(self.copy("input=data"), values)
            self.assert_column(self.copy("input=-", given=pack(table(values))), values)

    def test_globs_and_directories(self):
        self.put("in/a.csv", table([1]))
        self.put("in/b.csv.gz", gzip.compress(table([2])))
        self.put("in/day=2/c.csv", table([3]))
        self.put("in/_SUCCESS", "not\na table")
        for path, values in {"in": [1, 2, 3], "in/*.csv*": [1, 2], "in/**/*.csv": [1, 3]}.items():
            self.assert_column(self.copy(f"input={path}"), values)

    def test_a_failed_run_names_the_cause_and_keeps_the_previous_output(self):
        output = self.put("out/rows.json", "previous")
        self.put("bad.csv", table([1, "two"]))
        self.put("cut.gz", gzip.compress(table(range(1000)))[:-20])
        failures = [
            ("input=bad.csv", 1, "bad.csv:3"),
            ("input=cut.gz", 1, "truncated"),
            ("input=absent.csv", 3, "cannot read absent.csv"),
            ("input=*.tsv", 3, "no file matches"),
            ("inptu=bad.csv", 2, "`input`"),
        ]
        for argument, status, message in failures:
            with self.subTest(argument):
                self.copy(argument, "output=out/rows.json", status=status, says=message)
                self.assertEqual(output.read_text(), "previous")
                self.assertEqual(list(output.parent.iterdir()), [output])

    def test_names_that_promise_what_is_not_done_are_refused(self):
        self.put("in.csv", table([1]))
        for output, says in [
            ("-", "use `print`"),
            ("out.gz", "does not compress"),
            ("out.zst", "does not compress"),
            ("out.parquet", "the format is not `parquet()`"),
            ("out.avro", "end the name in `.jsonl`"),
            ("copy.dflow", "the name of a source file"),
        ]:
            self.copy("input=in.csv", f"output={output}", status=2, says=says)
            self.assertFalse((self.folder / output).exists())

    def test_an_address_or_a_tilde_is_not_taken_for_a_folder(self):
        self.put("in.csv", table([1]))
        for folder, path, says in [("s3a:", "s3a://shop/a", "nor a place on S3"), ("~", "~/a", "only a shell")]:
            self.copy("input=in.csv", f"output={path}", status=2, says=says)
            self.copy(f"input={path}", "output=out.json", status=2, says=says)
            self.assertFalse((self.folder / folder).exists())

    def test_a_file_may_replace_its_own_input(self):
        data = self.put("data", table([2, 1]))
        self.copy("input=data", "output=data")
        self.assert_column(data.read_text(), [1, 2])

    def test_a_signal_stops_the_job_and_keeps_the_previous_output(self):
        output = self.put("out/rows.json", "previous")
        for number in signal.SIGINT, signal.SIGTERM:
            job = self.start(self.job, "input=-", "output=out/rows.json")
            job.stdin.write(table(range(200_000)))  # More than a pipe holds, so the job has started by the end.
            job.send_signal(number)
            job.wait(60)
            self.finish(job, 128 + number)
            self.assertEqual(output.read_text(), "previous")
            self.assertEqual(list(output.parent.iterdir()), [output])


class Pipes(Workspace):
    def test_rows_of_slow_input_come_out_as_they_arrive(self):
        self.put("job.dflow", 'source rows: { n: int } = fromFile("-", json())\nsink out = rows |> print()')
        job = self.start(DFLOW, "run", "job.dflow")
        for n in range(3):
            for byte in f'{{"n": {n}}}\n'.encode():
                job.stdin.write(bytes([byte]))
                job.stdin.flush()
            self.assert_column(job.stdout.readline(), [n])
        self.assertEqual(self.finish(job), "")

    def test_a_pipe_may_feed_both_sides_of_a_lookup(self):
        self.put(
            "job.dflow",
            """source rows: { n: int } = fromFile("-", csv())
            sink out = lookup(rows, rows |> keyBy(.n), on: .n + 1) |> map({ .right.n }) |> print(orderBy: .n)""",
        )
        output = self.finish(self.start(DFLOW, "run", "job.dflow"), given=table(range(50_000)))
        self.assert_column(output, list(range(1, 50_000)))

    def test_a_reader_that_leaves_ends_the_job_quietly(self):
        self.put(
            "job.dflow", NUMBERS.replace("3", "1_000_000_000_000") + "sink out = numbers |> map({ n: it }) |> print()"
        )
        job = self.start(DFLOW, "run", "job.dflow", "--quiet")
        self.assertIn(b'{"n":', job.stdout.readline())
        job.stdout.close()
        self.assertEqual((job.wait(60), job.stderr.read()), (0, b""))
