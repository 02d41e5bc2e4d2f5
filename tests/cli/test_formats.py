"""Generated decoders and encoders against the code that works from descriptions, and against Python's own."""

import csv
import io
import json
import random
from decimal import Decimal

from workspace import DFLOW, Workspace

ROWS = 3000
FLAT = "n: int, text: string, maybe: string?, flag: bool?, ratio: float, price: decimal(2)?, at: timestamp"
NESTED = FLAT + ", inner: { k: int?, deep: { s: string }? }, tags: list<string>"


def make_rows(nested):
    chance = random.Random(1)

    def text():
        return "".join(chance.choices('ab ,;"\\\n\r\té日\U0001f600', k=chance.randrange(1, 40)))

    def maybe(value):
        return chance.choice([value, value, None])

    for n in range(ROWS):
        row = {
            "n": n * chance.choice([1, 10**9, 10**15]) * chance.choice([1, -1]),
            "text": chance.choice(["", "plain", text()]),
            "maybe": maybe(text()),
            "flag": maybe(chance.random() < 0.5),
            "ratio": chance.choice([chance.uniform(-1e6, 1e6), chance.randrange(10**5) / 100]),
            "price": maybe(chance.randrange(-(10**9), 10**9) / 100),
            "at": f"{chance.randrange(1900, 2100)}-02-28T23:59:{chance.randrange(60):02}.250Z",
        }
        if nested:
            row |= {"inner": {"k": maybe(n), "deep": maybe({"s": text()})}, "tags": [text()] * chance.randrange(3)}
        yield row


def in_any_order(rows):
    return sorted(rows, key=lambda row: json.dumps(row, sort_keys=True))


class Codecs(Workspace):
    def run_job(self, text, **environment):
        self.put("job.dflow", text)
        self.dflow("run", "job.dflow", "--quiet", "-p", "1", **environment)

    def written(self, name):
        return (self.folder / name).read_bytes().decode()

    def assert_holds(self, name, rows):
        found = [json.loads(line) for line in self.written(name).split("\n")[:-1]]
        self.assertEqual(in_any_order(found), in_any_order(rows))

    def test_json(self):
        rows, chance = list(make_rows(nested=True)), random.Random(2)
        lines = []
        for row in rows:
            members = [(key, value) for key, value in row.items() if value is not None or chance.random() < 0.5]
            members.append(("undeclared", chance.choice(rows)))
            chance.shuffle(members)
            lines.append(json.dumps(dict(members), ensure_ascii=chance.random() < 0.5))
        self.put("in.jsonl", "\n".join(lines))
        job = f"""type Row = {{ {NESTED} }}
            source rows: Row = fromFile("in.jsonl", json())
            source texts: string = fromFile("in.jsonl", lines())
            sink generated = rows |> toFile("generated", json())
            sink described = texts |> map(toJson(parseJson(it) as Row)) |> toFile("described", lines())"""
        for portable in "01":
            self.run_job(job, DFLOW_PORTABLE=portable)
            self.assertEqual(self.written("generated"), self.written("described"))
            self.assert_holds("generated", rows)

    def test_csv(self):
        rows = list(make_rows(nested=False))
        # An empty cell after the last column sends a record down the slower path.
        for name, extra in ("regular.csv", []), ("irregular.csv", [""]):
            text = io.StringIO(newline="")
            csv.writer(text).writerows([list(rows[0]), *([*row.values(), *extra] for row in rows)])
            self.put(name, text.getvalue())
        # A row with a column of bytes is written from its description.
        self.run_job(f"""type Row = {{ {FLAT} }}
            source regular: Row = fromFile("regular.csv", csv())
            source irregular: {{ {FLAT}, none: bytes? }} = fromFile("irregular.csv", csv())
            sink read = regular |> toFile("read", json())
            sink generated = regular |> map({{ ...it, none: "" }}) |> toFile("generated", csv(guardFormulas: false))
            sink described = irregular |> toFile("described", csv(guardFormulas: false))""")
        self.assert_holds("read", rows)
        self.assertEqual(self.written("generated"), self.written("described"))
        for row, cells in zip(rows, csv.DictReader(io.StringIO(self.written("generated"), newline=""))):
            self.assertEqual((cells["text"], float(cells["ratio"])), (row["text"], row["ratio"]))
            self.assertEqual(cells["price"], "" if row["price"] is None else f"{Decimal(str(row['price'])):.2f}")

    def test_wide_objects_with_keys_in_any_order(self):
        chance, keys = random.Random(3), [f"c{i}" for i in range(400)]
        rows = [{key: chance.randrange(100) for key in chance.sample([*keys, "x", "y"], 390)} for _ in range(20)]
        self.put("in.jsonl", "".join(json.dumps({**row, "all": [row]}) + "\n" for row in rows))
        fields = ", ".join(f"{key}: int?" for key in keys)
        self.run_job(f"""source rows: {{ {fields}, all: list<{{ {fields} }}> }} = fromFile("in.jsonl", json())
            sink out = rows |> toFile("out.jsonl", json())""")
        declared = [{key: row.get(key) for key in keys} for row in rows]
        self.assert_holds("out.jsonl", [{**row, "all": [row]} for row in declared])

    def test_a_doubt_is_voiced_once_for_all_files(self):
        for name in "ab":
            self.put(f"in/{name}.csv", "n,cots\n1,2\n")
        self.put("job.dflow", 'source s: { n: int, cost: int? } = fromFile("in", csv())\nsink out = s |> discard()')
        job = self.start(DFLOW, "run", "job.dflow", "--quiet", "-p", "1")
        self.assertRegex(job.communicate()[1].decode(), r'^warning: in/a.csv:1: field `cost` is null.*"cots".*\n$')
        self.assertEqual(job.returncode, 0)

    def test_rows_too_wide_for_generated_code(self):
        rows = [{f"c{i}": [n * i, f"t{n}", None][i % 3] for i in range(90)} for n in range(50)]
        fields = ", ".join(f"c{i}: {['int', 'string', 'float?'][i % 3]}" for i in range(90))
        self.put("in.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        for source, sink in ('"in.jsonl", json()', '"out.csv", csv()'), ('"out.csv", csv()', '"out.jsonl", json()'):
            self.run_job(f"source rows: {{ {fields} }} = fromFile({source})\nsink out = rows |> toFile({sink})")
        self.assert_holds("out.jsonl", rows)
