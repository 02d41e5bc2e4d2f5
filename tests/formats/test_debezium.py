"""Random changes to a table, in each of Debezium's shapes, against a dictionary."""

import base64
import json
import random
import time
from decimal import Decimal

from binary import Binary, rows_of

JOB = """
type Row = { id: int, price: decimal(2), born: timestamp, at: timestamp?, photo: bytes, extra: json }
let encodings = ["price": "base64", "born": "days", "at": "micros"]
source rows: Row = fromFile("in.jsonl", debezium(%s encodings: encodings))
sink out = rows |> print(orderBy: .id)
sink total = rows |> aggregate({ rows: count(), total: sum(.price) }) |> toFile("total.jsonl", json())
"""
# It differs from `encodings`, to show that it wins.
COLUMNS = [
    {"field": "price", "type": "bytes", "name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "3"}},
    {"field": "born", "type": "int32", "name": "io.debezium.time.Date"},
    {"field": "at", "type": "int64", "name": "io.debezium.time.Timestamp"},
    {"field": "extra", "type": "string", "name": "io.debezium.data.Json"},
]


def image(key, cents, has_schema):
    digits = (cents * (10 if has_schema else 1)).to_bytes(4, "big", signed=True)
    row = {"id": key, "price": base64.b64encode(digits).decode(), "born": -1, "at": 1500 if has_schema else 1500000}
    return row | {"photo": "aGk=", "extra": '{"a": 1}', "undeclared": [1]}


def make_events(shape, has_schema, table):
    chance = random.Random(5)
    for _ in range(2000):
        key, cents = chance.randrange(60), chance.randrange(-5000, 5000)
        op = chance.choice("uud" if key in table else "cr")
        before = image(key, table.pop(key), has_schema) if op in "ud" else None
        after = None if op == "d" else image(key, table.setdefault(key, cents), has_schema)
        event = {"before": before, "after": after, "source": {"table": "t"}, "op": op}
        schema = {"fields": [{"field": name, "fields": COLUMNS} for name in ("before", "after")]}
        if shape == "keys only":
            event["before"] = {"id": key, "price": None} if op == "d" else None
        if shape == "flattened":
            event, schema = (after or {"id": key}) | {"__deleted": json.dumps(op == "d")}, {"fields": COLUMNS}
        yield {"schema": schema, "payload": event} if has_schema else event
        if op == "d":
            yield None


class Debezium(Binary):
    def assert_reads(self, shape):
        for has_schema, parallelism in (False, 1), (False, 4), (True, 3):
            table = {}
            self.put("in.jsonl", "".join(json.dumps(event) + "\n" for event in make_events(shape, has_schema, table)))
            rest = {"born": "1969-12-31T00:00:00Z", "at": "1970-01-01T00:00:01.500Z", "photo": "hi", "extra": {"a": 1}}
            expected = [{"id": key, "price": Decimal(cents) / 100} | rest for key, cents in sorted(table.items())]
            self.assert_same(rows_of(self.run_job(f"--parallelism={parallelism}", DFLOW_CHUNK_BYTES="3000")), expected)
            total = {"rows": len(table), "total": Decimal(sum(table.values())) / 100}
            self.assertEqual(rows_of((self.folder / "total.jsonl").read_text()), [total])

    def assert_refuses(self, event, says):
        self.put("in.jsonl", "null\n" + json.dumps(event))
        self.run_job(status=1, says=f"in.jsonl:2: {says}")

    def test_whole_rows(self):
        self.build(JOB % "")
        self.assert_reads("whole")
        row = image(1, 1, False)
        self.assert_refuses({"op": "u", "before": None, "after": row}, "the update has no row in `before`, so name")
        self.assert_refuses({"op": "d", "before": {"id": 1}}, "in the row as it was, field `price`: found no such")
        self.assert_refuses(row, "an event without `op` and `after` does not say which row it replaces")
        toasted = {"op": "c", "after": row | {"extra": "__debezium_unavailable_value"}}
        self.assert_refuses(toasted, "field `extra`: the event leaves its value out")

    def test_by_key(self):
        self.build(JOB % 'key: ["id"],')
        for shape in "whole", "keys only", "flattened":
            with self.subTest(shape):
                self.assert_reads(shape)
        self.assertIn("the row of each key", self.dflow("plan", "job.dflow"))

    def test_the_row_of_each_key_outlives_a_crash(self):
        self.build("""
          job { checkpoints: "ck", checkpointEvery: 20ms }
          source rows: { id: int, name: string } = fromFile("in.jsonl", debezium(key: ["id"]), follow: true)
          sink out = rows |> changes() |> toDirectory("out", json())
        """)

        def changes_after(events, count, *arguments):
            with (self.folder / "in.jsonl").open("a") as file:
                file.writelines(json.dumps(event) + "\n" for event in events)
            job, rows = self.start("./job", *arguments), []
            while len(rows) < count:
                self.assertIsNone(job.poll())
                time.sleep(0.02)
                rows = [row for path in sorted(self.folder.glob("out/part-*")) for row in rows_of(path.read_text())]
            job.kill()
            job.wait()
            return [(change["op"], change["row"]["name"]) for change in rows]

        changes_after([{"id": 1, "name": "a"}, {"id": 2, "name": "b"}], 2, "--parallelism=1")
        changes = changes_after([{"id": 1, "name": "c"}, {"id": 2, "__deleted": "true"}], 5, "--parallelism=3")
        self.assertEqual(sorted(changes[2:]), [("delete", "a"), ("delete", "b"), ("insert", "c")])
