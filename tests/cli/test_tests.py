from xml.etree import ElementTree

from workspace import Workspace


class Tests(Workspace):
    def test_a_folder_is_reported_whole_in_junit(self):
        self.put("suite/a.dflow", 'test "<&\\"\\u{1}> é" { assert "]]>" == "<" }\ntest "fine" { assert true }')
        self.put("suite/broken.dflow", 'test "never" { assert missing }')
        self.put("suite/lib/none.dflow", "let one = 1")
        self.put("suite/later.dflow", 'test "later" { finish  advance @2026-01-01 }')
        output = self.dflow("test", "suite", "--junit", "out/junit.xml", status=1, says="unknown-name")
        self.assertIn("1 passed, 3 failed", output)
        report = ElementTree.parse(self.folder / "out/junit.xml").getroot()
        self.assertEqual([report.get(name) for name in ("tests", "failures", "errors")], ["4", "1", "2"])
        self.assertEqual(
            [(case.get("name"), [child.tag for child in case]) for case in report.iter("testcase")],
            [('<&"\ufffd> é', ["failure"]), ("fine", []), ("(build)", ["error"]), ("later", ["error"])],
        )
        self.assertIn('"]]>"', report.find(".//failure").text)
        self.assertIn("input has already ended", output)

    def test_a_crash_in_extern_c_fails_only_its_test(self):
        self.put("udf.c", "#include <stdlib.h>\nlong fragile(long n) { if (n) abort(); return n; }")
        self.put(
            "job.dflow",
            """extern fn fragile(n: int) -> int from "udf.c"
            test "crashes" { assert fragile(1) == 1 }
            test "passes" { assert fragile(0) == 0 }""",
        )
        self.assertRegex(self.dflow("test", "job.dflow", status=1), r"FAIL +crashes\n.*Aborted\n +ok +passes")
        self.assertEqual(len(list((self.folder / "cache/jobs").iterdir())), 1)

    def test_a_param_that_is_needed_must_be_given(self):
        self.put("job.dflow", 'param limit: int\ntest "forgets" { assert limit > 0 }')
        self.assertIn("`given limit = ...`", self.dflow("test", "job.dflow", status=1))

    def test_the_report_never_replaces_a_pipeline(self):
        pipeline = self.put("a.dflow", "let one = 1")
        self.dflow("test", "--junit", "a.dflow", ".", status=2, says="would be a source file")
        self.assertEqual(pipeline.read_text(), "let one = 1")
