"""The TextMate grammar, run by the tokenizer that VS Code uses."""

import json
import re
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
KEYWORD_SCOPES = ("keyword.control", "keyword.other", "keyword.operator.word", "storage", "constant.language")

EVERY_KEYWORD = """
import "lib.dflow"
param p: int? = null
type Row = { a: int }
extern fn c(x: int) -> int from "c.c"
source rows: Row = fromList([])
sink out = rows |> print()
job { parallelism: 1 }
fn f(xs: list<int>) {
  var n = try 1 as float
  for x in xs { let y = if true then false else true }
  return n
}
aggregator a(const n: int) { state s = 0  result s  empty 0 }
operator o(rows: Keyed<int, Row>) {
  state seen: int ttl 1h = 0
  on rows(r) { emit r }
}
test "t" {
  given rows = []
  advance @2026-01-01
  restart
  finish
  expect out = []
  assert !false
}
"""


def setUpModule():
    subprocess.run([PROJECT / "scripts/setup", "--editors"], check=True)


def tokenize(*texts):
    command = ["node", HERE / "tokenize.cjs"]
    return json.loads(subprocess.run(command, input=json.dumps(texts).encode(), stdout=subprocess.PIPE).stdout)


def keywords_in(result):
    return {text for text, scope in result["tokens"] if scope.startswith(KEYWORD_SCOPES)}


class Grammar(unittest.TestCase):
    def test_its_keywords_are_the_lexers(self):
        lexer = (PROJECT / "grammar/lexer.re").read_text()
        keywords = set(re.findall(r'^ +"([a-z]+)" +\{ return add\(', lexer, re.MULTILINE))
        labels = "".join(f"let a = {{ {word}: b.{word} }}\n" for word in keywords - {"true", "false", "null"})
        names = "let a = source + state * f(type, result, job) |> g(from)\nlet b = if test then empty else sink"
        found = [keywords_in(result) for result in tokenize(EVERY_KEYWORD, labels, names)]
        self.assertEqual(found, [keywords, {"let"}, {"let", "if", "then", "else"}])

    def test_each_kind_of_token_has_its_scope(self):
        cases = [
            ("/// Doc", "/// Doc", "comment.line.documentation"),
            ('a // "b', '// "b', "comment.line.double-slash"),
            ('"a // b"', "a // b", "string.quoted.double"),
            (r'"\u{1F600}"', r"\u{1F600}", "constant.character.escape"),
            (r'"\d"', r"\d", "invalid.illegal.escape"),
            ('"${f({ a: "x" }, 1)} after"', " after", "string.quoted.double"),
            ('"${.user}"', "user", "variable.other.property"),
            ('r#"say "hi""# + 1', 'r#"say "hi""#', "string.quoted.other.raw"),
            (r'r"\" + 1', "1", "constant.numeric"),
            ('"open\n1_000.5e3', "1_000.5e3", "constant.numeric"),
            ("250ms", "250ms", "constant.numeric.duration"),
            ("@2026-01-01T00:00:10.5+01:00", "@2026-01-01T00:00:10.5+01:00", "constant.numeric.timestamp"),
            ('@allow("unused")', "@allow", "entity.other.attribute-name"),
            ("a?.`if // b`", "`if // b`", "variable.other.property"),
            ("{ ...it }", "it", "variable.language"),
            ("a |> map(1)", "|>", "keyword.operator.pipe"),
            ("a |> map(1)", "map", "entity.name.function"),
            ("param a: map<int, json>", "map", "support.type"),
            ("source s: Click = f(json())", "Click", "entity.name.type"),
            ("source s: Click = f(json())", "json", "entity.name.function"),
        ]
        for (text, token, scope), result in zip(cases, tokenize(*(case[0] for case in cases))):
            self.assertIn([token, f"{scope}.dflow"], result["tokens"], text)

    def test_our_own_files_end_with_nothing_open(self):
        paths = [*PROJECT.glob("examples/**/*.dflow"), *PROJECT.glob("stdlib/*.dflow")]
        self.assertGreater(len(paths), 20)
        for path, result in zip(paths, tokenize(*(path.read_text() for path in paths))):
            self.assertEqual(result["open"], 0, path)
            self.assertEqual([token for token in result["tokens"] if token[1].startswith("invalid")], [], path)
