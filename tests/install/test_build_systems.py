import os
import time

from installed import Installed
from workspace import DOUBLES

REPORT = """import "my lib/terms.dflow"
source one: int = fromList([1])
sink out = one |> map({ n: it + tens + fromC() }) |> print()
"""
TERMS = 'let tens = 10\nextern fn fromC() -> int from "part.c"\n'
C = '#include "thousands.h"\nlong fromC(void) { return 100 + THOUSANDS; }\n'


class BuildSystems(Installed):
    def setUp(self):
        super().setUp()
        self.tree = self.install()
        self.environment["PATH"] = f"{self.tree}/bin:{os.environ['PATH']}"
        self.put_files_of("install.md")
        self.put("report.dflow", REPORT)
        self.put("my lib/terms.dflow", TERMS)
        self.put("my lib/part.c", C)
        self.put("my lib/thousands.h", "#define THOUSANDS 1000\n")

    def edit(self, name, old, new, after):
        path = self.folder / name
        text = path.read_text().replace(old, new)
        while path.write_text(text) and path.stat().st_mtime_ns <= after.stat().st_mtime_ns:
            time.sleep(0.01)

    def check_rebuilds(self, build, job, edits):
        self.call(*build)
        self.assert_column(self.call(job, "--quiet"), [1111])
        built = job.stat().st_mtime_ns
        self.call(*build)
        self.assertEqual(job.stat().st_mtime_ns, built)
        for name, old, new, total in edits:
            self.edit(name, old, new, after=job)
            self.call(*build)
            self.assert_column(self.call(job, "--quiet"), [total])

    def test_cmake_follows_the_file_its_imports_and_their_c(self):
        self.call("cmake", "-S", ".", "-B", "out put", "-G", "Ninja")
        edits = [
            ("report.dflow", "[1]", "[2]", 1112),
            ("my lib/terms.dflow", "10", "20", 1122),
            ("my lib/part.c", "100", "200", 1222),
            ("my lib/thousands.h", "1000", "2000", 2222),
        ]
        self.check_rebuilds(["cmake", "--build", "out put"], self.folder / "out put/bin/report", edits)
        self.call("cmake", "--install", "out put", "--prefix", "shipped")
        self.assert_column(self.call("shipped/bin/report", "--quiet"), [2222])

    def test_make_follows_them_and_survives_their_removal(self):
        job = self.folder / "report"
        self.check_rebuilds(["make"], job, [("my lib/thousands.h", "1000", "2000", 2111)])
        self.put("report.dflow", DOUBLES)
        (self.folder / "my lib").rename(self.folder / "gone")
        self.call("make")
        self.assert_column(self.call(job, "--quiet"), [0, 2, 4])

    def test_a_depfile_replaces_no_source_and_no_output(self):
        mistakes = {"report.dflow": "a source file", "my lib/part.c": "a source file", "report": "is the output"}
        for depfile, message in mistakes.items():
            self.dflow("build", "report.dflow", "--depfile", depfile, status=2, says=message)
        self.dflow("build", "report.dflow", "--emit=c", "--depfile=d", status=2, says="needs an output file")

    def test_odd_names_are_escaped_for_make(self):
        self.put("a $b #c:d.dflow", DOUBLES)
        self.dflow("build", "a $b #c:d.dflow", "--emit=c", "-o", "job.c", "--depfile=job.d")
        self.put("Makefile", "job.c:\n\t@printf '%s' '$^'\ninclude job.d\n")
        self.assertEqual(self.call("make", "--always-make", "--no-print-directory"), "a $b #c:d.dflow")
