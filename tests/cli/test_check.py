import json
import re

from workspace import DFLOW, DOUBLES, NUMBERS, Workspace

UNUSED = DOUBLES + "let spare = numbers |> filter(it > 0)\n"


class Check(Workspace):
    def findings(self, *arguments, status):
        output = self.dflow("check", "--format", "json", *arguments, status=status)
        return [(found["file"], found["line"], found["rule"]) for found in json.loads(output)]

    def test_a_sound_file_prints_nothing(self):
        self.put("job.dflow", DOUBLES)
        process = self.start(DFLOW, "check", "job.dflow", PATH="")
        self.assertEqual(process.communicate(), (b"", b""))
        self.assertEqual(process.returncode, 0)

    def test_text_goes_to_standard_error(self):
        self.put("job.dflow", "let a = 1;\n")
        finding = "job.dflow:1:10: error[syntax]: unexpected `;`\n  1 | let a = 1;\n    |          ^\n"
        self.assertEqual(self.dflow("check", "job.dflow", status=1, says=finding), "")

    def test_warnings_fail_only_when_denied(self):
        self.put("job.dflow", UNUSED)
        self.dflow("check", "job.dflow", says="warning[unused]")
        self.dflow("check", "job.dflow", "--deny-warnings", status=1)
        self.assertEqual(self.findings("job.dflow", "--deny-warnings", "--allow", "unused", status=0), [])

    def test_most_errors_cannot_be_allowed(self):
        self.put("job.dflow", NUMBERS)
        self.dflow("check", "job.dflow", "--allow", "no-sink", status=1, says="this rule cannot be allowed")

    def test_folders_are_searched_and_a_shared_import_is_reported_once(self):
        self.put("lib/money.dflow", "fn vat() = 0.25 +\n")
        self.put("eu/north.dflow", 'import "../lib/money.dflow"\nlet a = vat()\n')
        self.put("south.dflow", 'import "lib/money.dflow"\n' + UNUSED)
        self.put(".drafts/old.dflow", "nonsense")
        self.put("notes.txt", "nonsense")
        (self.folder / "eu/loop").symlink_to(self.folder)
        found = self.findings(".", status=1)
        self.assertEqual([(line, rule) for _, line, rule in found], [(1, "syntax"), (4, "unused")])
        self.assertEqual([found[0][0], found[1][0]], ["lib/money.dflow", "south.dflow"])

    def test_sarif_and_github_go_to_standard_output(self):
        self.put("job.dflow", UNUSED)
        (run,) = json.loads(self.dflow("check", "job.dflow", "--format", "sarif"))["runs"]
        (result,) = run["results"]
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], "unused")
        self.assertRegex(self.dflow("check", "job.dflow", "--format=github"), r"^::warning file=job.dflow,line=3,.*\n$")

    def test_wrong_usage_exits_2(self):
        self.put("job.dflow", DOUBLES)
        self.put("empty/notes.txt", "")
        mistakes = {
            "check absent.dflow": "cannot read absent.dflow",
            "check empty": "no .dflow file in empty",
            "check job.dflow --allow unsued": "did you mean `unused`?",
            "check job.dflow --format xml": "xml",
            "explain no-snk": "did you mean `no-sink`?",
        }
        for arguments, message in mistakes.items():
            with self.subTest(arguments):
                self.assertEqual(self.dflow(*arguments.split(), status=2, says=message), "")

    def test_explain_covers_every_rule_that_it_lists(self):
        rules = re.findall(r"^\S+", self.dflow("explain"), re.MULTILINE)
        self.assertIn("weak-guarantee", rules)
        for rule in rules:
            self.assertRegex(self.dflow("explain", rule), rf"(?s)^\w+\[{rule}\]: .*\nWrong:\n.*\nRight:\n")


class Limits(Workspace):
    def check(self, text, status=0, says=""):
        self.put("job.dflow", text)
        self.dflow("check", "job.dflow", status=status, says=says)

    def test_each_limit_is_refused_by_name(self):
        self.check(" " * (4 << 20) + DOUBLES, 1, "limit of 4 MiB")
        self.check("let a = " + "(" * 257 + "1" + ")" * 257, 1, "limit of 256")
        self.check("let a = [" + "1," * 1_000_000 + "]", 1, "1,000,000 nodes")
        self.check("let a = 1" + " + 1" * 200_000, 1, "limit of 131072")

    def test_expansion_counts_towards_the_limit_on_nodes(self):
        doubling = "".join(f"fn f{i + 1}(s: Stream<int>) = f{i}(f{i}(s))\n" for i in range(40))
        last = "fn f0(s: Stream<int>) = s |> map(it + 1)\nsink out = f40(numbers) |> discard()\n"
        self.check(NUMBERS + doubling + last, 1, "nodes after expansion")

    def test_long_chains_pass(self):
        self.check("let a = 1" + " + 1" * 100_000)
        self.check(NUMBERS + "sink out = numbers" + " |> map(it + 1)" * 10_000 + " |> discard()")
        self.check("fn f(n: int) = " + "if n == 0 then 1 else " * 10_000 + "2")
        self.check("fn f(n: int) -> int { " + "if n == 0 { return 1 } else " * 10_000 + "{ return 2 } }")
        self.check("".join(f"let a{i} = a{i + 1} + 1\n" for i in range(10_000)) + "let a10000 = 0")
