"""`dflow fmt`. DFLOW_FMT_CORPUS names another folder of pipelines, and DFLOW_FMT_SHUFFLES lengthens the trial."""

import os
import random
import re
from pathlib import Path

from workspace import DFLOW, Workspace

PROJECT = Path(__file__).resolve().parents[2]
UNTIDY, TIDY = "let  a=1\n", "let a = 1\n"
LONG = "x" * 50

# LONG stands for a name of fifty letters.
LAYOUTS = {
    "": "",
    "\n \n": "",
    "\n\n// only  \n\n\n// these": "// only\n\n// these\n",
    '@allow("unused") let a=1 let b=2\n\n\n\nlet c=3': '@allow("unused")\nlet a = 1\nlet b = 2\n\nlet c = 3\n',
    "type P < A,B > ={a:list < A ? >,f:fn (A)->B ??,e:{ }}": "type P<A, B> = { a: list<A?>, f: fn(A) -> B??, e: {} }\n",
    "let a=- b- -1<c [0] !&&! d ?. e .f>(g)": "let a = -b - -1 < c[0]! && !d?.e.f > (g)\n",
    "let a={. b,... c,... .d,if:.in in[1],m:[ : ]}": "let a = { .b, ...c, ... .d, if: .in in [1], m: [:] }\n",
    "let a=f ((x,y)=>try(x as decimal (2) ?)??y)": "let a = f((x, y) => try (x as decimal(2)?) ?? y)\n",
    'let a="${ b+1 }  c"+r"\\d  "': 'let a = "${ b+1 }  c" + r"\\d  "\n',
    'test "t"{assert(a)assert!b advance[t][0]}': 'test "t" { assert (a)  assert !b  advance [t][0] }\n',
    "operator o(){state s:int ttl(1h)=0\non i (r){a+=1 f (r)}}": (
        "operator o() {\n  state s: int ttl (1h) = 0\n  on i(r) { a += 1  f(r) }\n}\n"
    ),
    "fn f()\n{\n\nif a{return}\nelse if b{\nc=1}\n\n}": "fn f() {\n  if a { return } else if b {\n    c = 1\n  }\n}\n",
    "let a=b|>c()|>\nd()": "let a = b\n  |> c()\n  |> d()\n",
    "let a=[1,2,\n3,4]": "let a = [\n  1, 2,\n  3, 4\n]\n",
    "let a=f(1,2,)": "let a = f(\n  1,\n  2,\n)\n",
    "let a=[// one\n// two\n1\n// three\n]": "let a = [ // one\n  // two\n  1\n  // three\n]\n",
    "let a=\nif b then 1 else if c then 2\nelse 3": "let a =\n  if b then 1\n  else if c then 2\n  else 3\n",
    "let a=if b\n&&LONG==LONG then LONG else c": ("let a = if b\n  && LONG == LONG then\n    LONG\n  else c\n"),
    "let a=f(\nb)\n|>g()": "let a = f(\n    b\n  )\n  |> g()\n",
    "let a=b|>f(LONG)|>g(LONG)": "let a = b\n  |> f(LONG)\n  |> g(LONG)\n",
    "let a=f(LONG,LONG,LONG)": "let a = f(\n  LONG,\n  LONG,\n  LONG\n)\n",
    "let a=[LONG,LONG,LONG]": "let a = [\n  LONG, LONG,\n  LONG\n]\n",
    "let a=f(r=>{first:LONG,second:LONG})": "let a = f(r => {\n  first: LONG,\n  second: LONG\n})\n",
    "let a=LONG&&LONG||LONG": "let a =\n  LONG && LONG\n    || LONG\n",
    "fn f(){let a=LONG return LONG}": "fn f() {\n  let a = LONG\n  return LONG\n}\n",
}

# A line with no string, quoted name or comment, or the start of one up to the first.
CODE = re.compile(r'^[^"`/\n]*', re.MULTILINE)
GAPS = [" ", " ", " ", " ", "\t  ", "\n", "\n\n\n", " // after\n", "\n// above\n\n"]


def without_space(text):
    return b"".join(text.split())


def comments(text):
    return [found.rstrip() for found in re.findall(rb"//.*", re.sub(rb'"[^"\n]*"', b"", text))]


def shuffled(text, chance):
    """The same program, with other white space and more comments. Some have no breaks left but after comments."""
    gaps = GAPS[: chance.choice([5, 6, len(GAPS)])]
    text = CODE.sub(lambda code: re.sub(r" +|(?<=[(\[,])|(?=[)\],])", lambda _: chance.choice(gaps), code[0]), text)
    return re.sub(r"^([^/\n]*)\n", r"\1 ", text, flags=re.MULTILINE) if chance.random() < 0.5 else text


class Layout(Workspace):
    def formatted(self, text, status=0, says=""):
        return self.finish(self.start(DFLOW, "fmt", "-"), status, says, given=text.encode())

    def test_each_construct(self):
        for number, text in enumerate(LAYOUTS):
            self.put(f"{number}.dflow", text.replace("LONG", LONG))
        self.dflow("fmt", ".")
        for number, (text, wanted) in enumerate(LAYOUTS.items()):
            with self.subTest(text):
                self.assertEqual((self.folder / f"{number}.dflow").read_text().replace(LONG, "LONG"), wanted)
        self.dflow("fmt", "--check", ".")

    def test_the_manuals_example(self):
        page = (PROJECT / "docs/commands.md").read_text()
        untidy, tidy = re.findall(r"^```\w+ \w*tidy.dflow\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
        self.assertEqual(self.formatted(untidy), tidy)

    def test_the_examples_are_in_its_style(self):
        self.dflow("fmt", "--check", PROJECT / "examples")

    def test_a_byte_order_mark_and_the_first_line_end_are_kept(self):
        self.assertEqual(self.formatted("\ufefflet a=1 // é\r\nlet b=2\n"), "\ufefflet a = 1 // é\r\nlet b = 2\r\n")
        self.assertEqual(self.formatted('let a=1\nlet b="${a // c\r\n}"\r\n'), 'let a = 1\nlet b = "${a // c\n}"\n')
        self.dflow("fmt", "--check", self.put("a.dflow", "\ufefflet a = 1\r\n"))

    def test_long_chains_and_the_limit_on_size(self):
        self.assertEqual(self.formatted("let a=1" + "+1" * 50_000), "let a =\n  1\n" + "    + 1\n" * 50_000)
        deep = "let a=" + "[\n" * 250 + "1,\n" * 10_000 + "]" * 250
        self.assertEqual(self.formatted(deep, 1, "larger than the limit of 4 MiB"), "")


class Corpus(Workspace):
    def sources(self):
        other = os.environ.get("DFLOW_FMT_CORPUS")
        folders = [Path(other)] if other else [PROJECT / name for name in ("examples", "stdlib", "tests")]
        return [path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.dflow"))]

    def assert_formats(self, texts):
        """Returns those that have no syntax error."""
        paths = [self.put(f"{number}.dflow", text) for number, text in enumerate(texts)]
        errors = self.start(DFLOW, "fmt", *(path.name for path in paths)).communicate()[1].decode()
        self.assertNotRegex(errors, r"(?m)^error: |Sanitizer|runtime error")
        broken = set(re.findall(r"^(\d+\.dflow):[\d:]* error\[syntax]", errors, re.MULTILINE))
        for path, text in zip(paths, texts):
            after = path.read_bytes()
            if path.name in broken:
                self.assertEqual(after, text)
            self.assertEqual(without_space(after), without_space(text))
            self.assertEqual(comments(after), comments(text))
        self.dflow("fmt", "--check", *(path for path in paths if path.name not in broken))
        return [text for path, text in zip(paths, texts) if path.name not in broken]

    def test_formatting_keeps_all_but_white_space_and_is_idempotent(self):
        sources = self.sources()
        sound = self.assert_formats(sources)
        self.assertGreater(len(sound), len(sources) * 0.8)
        for seed in range(int(os.environ.get("DFLOW_FMT_SHUFFLES", "1"))):
            with self.subTest(seed=seed):
                chance = random.Random(seed)
                texts = [shuffled(text.decode(), chance).encode() for text in sound]
                self.assertEqual(len(self.assert_formats(texts)), len(texts))


class Files(Workspace):
    def test_check_lists_what_would_change_and_changes_nothing(self):
        untidy = self.put("jobs/deep/a.dflow", UNTIDY)
        for name, text in ("b.dflow", TIDY), ("c.txt", UNTIDY), (".hidden/d.dflow", UNTIDY):
            self.put(f"jobs/{name}", text)
        self.assertEqual(self.dflow("fmt", "--check", "jobs", status=1), "jobs/deep/a.dflow\n")
        self.assertEqual(untidy.read_text(), UNTIDY)
        self.assertEqual(self.finish(self.start(DFLOW, "fmt", "--check", "-"), 1, given=UNTIDY.encode()), "<stdin>\n")
        self.assertEqual(self.finish(self.start(DFLOW, "fmt", "--check", "-"), given=TIDY.encode()), "")

    def test_a_file_is_replaced_whole_through_its_link_and_keeps_its_mode(self):
        target = self.put("real/a.dflow", UNTIDY)
        target.chmod(0o640)
        link = self.folder / "link.dflow"
        link.symlink_to(target)
        with target.open() as reader:
            self.assertEqual(self.dflow("fmt", link), "")
            self.assertEqual(reader.read(), UNTIDY)
        self.assertEqual((target.read_text(), target.stat().st_mode & 0o777), (TIDY, 0o640))
        self.assertTrue(link.is_symlink())
        self.assertEqual(os.listdir(target.parent), ["a.dflow"])

    def test_a_tidy_file_is_not_written(self):
        path = self.put("a.dflow", TIDY)
        os.utime(path, (1, 1))
        self.dflow("fmt", path)
        self.assertEqual(path.stat().st_mtime, 1)

    def test_a_failed_write_leaves_the_file(self):
        path = self.put("a.dflow", UNTIDY)
        limited = self.start("sh", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$0" fmt a.dflow', DFLOW)
        self.finish(limited, 3, "cannot write a.dflow")
        self.assertEqual(path.read_text(), UNTIDY)

    def test_a_syntax_error_is_reported_and_spares_only_its_file(self):
        broken, other = self.put("a.dflow", "let  a=(1\n"), self.put("b.dflow", UNTIDY)
        self.dflow("fmt", ".", status=1, says="a.dflow:1:")
        self.assertEqual((broken.read_text(), other.read_text()), ("let  a=(1\n", TIDY))
        self.assertEqual(self.finish(self.start(DFLOW, "fmt", "-"), 1, "<stdin>:1:", given=b"let a = \xff"), "")

    def test_wrong_usage(self):
        self.put("a.dflow", TIDY)
        os.mkfifo(self.folder / "pipe")
        mistakes = {
            "": "too few arguments",
            "absent.dflow": "cannot read absent.dflow",
            "a.dflow -": "cannot be given with other paths",
            "pipe": "not a regular file",
        }
        for arguments, message in mistakes.items():
            with self.subTest(arguments):
                self.dflow("fmt", *arguments.split(), status=2, says=message)
