import gzip
import json
import signal
import subprocess

from workspace import DFLOW, DOUBLES, NUMBERS, Workspace

EXTERN = (
    NUMBERS
    + """extern fn scale(n: int) -> int from "udf.c"
sink out = numbers |> map({ n: scale(it) }) |> print(orderBy: .n)
"""
)


class Build(Workspace):
    def test_the_binary_is_named_after_the_file_and_stands_alone(self):
        self.put("odd $(name) 'x'/doubles.dflow", DOUBLES)
        self.dflow("build", "odd $(name) 'x'/doubles.dflow")
        self.assert_column(self.finish(self.start("./doubles", PATH="")), [0, 2, 4])
        needed = subprocess.check_output(["readelf", "--dynamic", self.folder / "doubles"], text=True)
        self.assertNotRegex(needed, "libz|unistring|nettle|dflow")
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_emitting_c_needs_no_compiler_and_always_gives_the_same(self):
        self.put("job.dflow", DOUBLES)
        self.dflow("build", "job.dflow", "--emit=c", "-o", "out/job.c", CC="absent")
        self.assertEqual(self.dflow("build", "--emit", "c", "job.dflow"), (self.folder / "out/job.c").read_text())

    def test_no_source_is_overwritten(self):
        sources = [self.put("job", EXTERN), self.put("udf.c", "long scale(long n) { return n; }")]
        before = [source.read_bytes() for source in sources]
        (self.folder / "link").symlink_to("job")
        for output in [], ["-o", "./job"], ["-o", "link"], ["--emit=c", "-o", "udf.c"], ["-o", "other.dflow"]:
            self.dflow("build", "job", *output, status=2, says="would be a source file")
        self.assertEqual([source.read_bytes() for source in sources], before)

    def test_the_default_name_replaces_only_a_program(self):
        self.put("orders.dflow", DOUBLES)
        data = self.put("orders", "data")
        self.dflow("build", "orders.dflow", status=2, says="not a program")
        self.assertEqual(data.read_text(), "data")
        self.dflow("build", "orders.dflow", "-o", "tmp", status=2, says="tmp is a folder")
        self.dflow("build", "orders.dflow", "-o", "orders")
        self.dflow("build", "orders.dflow")

    def test_a_failed_build_keeps_the_previous_binary(self):
        self.put("job.dflow", DOUBLES.replace("it * 2", "missing"))
        binary = self.put("job", "previous")
        self.dflow("build", "job.dflow", status=1, says="error[unknown-name]")
        self.assertEqual(binary.read_text(), "previous")

    def test_a_missing_compiler_says_how_to_get_one(self):
        self.put("job.dflow", DOUBLES)
        self.dflow("build", "job.dflow", status=3, says="apt install gcc", CC="", PATH=str(self.folder))
        self.dflow("run", "job.dflow", status=3, says="`absent-cc`", CC="absent-cc")

    def test_mistakes_in_extern_c_are_the_users(self):
        self.put("job.dflow", EXTERN)
        self.dflow("build", "job.dflow", status=1, says="udf.c")
        mistakes = {
            "long scale(long n) { return n }": "udf.c:1",
            "long other(long n) { return n; }": "job.dflow:2",
            "int scale(int n) { return n; }": "job.dflow:2",
            "long absent(void); long scale(long n) { return n + absent(); }": "absent",
        }
        for text, message in mistakes.items():
            with self.subTest(text):
                self.put("udf.c", text)
                self.dflow("build", "job.dflow", status=1, says=message)

    def test_a_json_log_holds_the_findings_and_what_the_c_compiler_says(self):
        self.put("udf.c", "long scale(long n) { return n }")
        self.put("job.dflow", EXTERN + "let idle = numbers |> map(it)\n")
        process = self.start(DFLOW, "run", "job.dflow", "--log-format", "json")
        finding, said, last = map(json.loads, process.communicate()[1].splitlines())
        self.assertEqual(
            [finding[name] for name in ("event", "level", "rule", "line")], ["finding", "warning", "unused", 4]
        )
        self.assertIn("udf.c:1", said["message"])
        self.assertEqual((last["event"], last["exit_status"], process.returncode), ("exit", 1, 1))

    def test_extern_names_do_not_displace_those_of_libraries(self):
        self.put("udf.c", "#include <dflow/value.h>\nint64_t crc32(df_str text) { return (int64_t)text.size; }")
        self.put("words.gz", gzip.compress(b"four\n"))
        self.put(
            "job.dflow",
            """extern fn crc32(text: string) -> int from "udf.c"
            source words: string = fromFile("words.gz", lines())
            sink out = words |> map({ n: crc32(it) }) |> print()""",
        )
        self.assert_column(self.dflow("run", "job.dflow"), [4])

    def test_a_stopped_build_leaves_nothing_behind(self):
        self.put("job.dflow", DOUBLES)
        slow = self.put_script("slow-cc", "echo started; exec sleep 100")
        for number in signal.SIGINT, signal.SIGTERM:
            build = self.start(DFLOW, "build", "job.dflow", CC=slow)
            self.assertEqual(build.stderr.readline(), b"started\n")
            build.send_signal(number)
            self.finish(build, 128 + number)
            self.assertEqual(list((self.folder / "tmp").iterdir()), [])
            self.assertFalse((self.folder / "job").exists())

    def test_a_stop_that_also_ends_the_compiler_is_reported_as_a_stop(self):
        self.put("job.dflow", DOUBLES)
        stopped = self.put_script("stopped-cc", "kill -TERM $PPID $$")
        for _ in range(50):
            self.dflow("build", "job.dflow", status=143, says="error: stopped", CC=stopped)
