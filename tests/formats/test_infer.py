"""`dflow infer`: what it prints, that this passes `dflow check`, and that it reads the sample."""

import gzip
import json
import re
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import avro.schema
from avro.datafile import DataFileWriter
from avro.io import DatumWriter
from binary import Binary, rows_of
from parquet_oracles import pa, pq
from workspace import DFLOW


class Infer(Binary):
    def infer(self, contents=None, name="sample", **outcome):
        if contents is not None:
            self.put(name, contents)
        pipeline = self.dflow("infer", name, **outcome)
        if pipeline:
            self.put("job.dflow", pipeline)
            self.dflow("check", "--deny-warnings", "job.dflow")
        return pipeline

    def assert_type(self, pipeline, expected):
        bare = " ".join(re.sub("//.*", "", pipeline).split()).replace(", }", " }")
        self.assertEqual(bare.partition(" source rows")[0], f"type Row = {expected}")

    def rows(self):
        return rows_of(self.dflow("run", "job.dflow", "--quiet", "-p", "1", DFLOW_CFLAGS="-O0"))


class Csv(Infer):
    def test_the_manual_shows_what_is_printed(self):
        page = (Path(__file__).resolve().parents[2] / "docs/commands.md").read_text()
        sample, pipeline = re.search(r"```csv sales.csv\n(.*?)```.*?```dflow\n(.*?)```", page, re.DOTALL).groups()
        self.assertEqual(self.infer(sample, "sales.csv"), pipeline)

    def test_a_column_gets_the_type_that_holds_all_its_values(self):
        columns = [
            ("1|-2", "int", ""),
            ("1|NA", "int?", ""),
            ("1|2.5|1e3", "float", ""),
            ("1.50|2.25", "decimal(2)", "Guess"),
            ("1|18446744073709551615", "decimal(0)", "Too many digits"),
            ("0.5|9007199254740993", "decimal(1)", "Too many digits"),
            ("12|007", "string", '"007"'),
            ("1|2|-", "string", 'but for values such as "-"'),
            ('950|"1,200.50"', "string", '"1,200.50" has marks'),
            ("$5|(1 200)|7%", "string", '"$5" has marks'),
            ("1.2.30|1.3.30", "string", ""),
            ("02.03.2026T09:00:00Z", "timestamp", "%d.%m.%YT%H:%M:%S%z"),
            ("TRUE|false|", "bool?", ""),
            ("F|T", "string", ""),
            ("NA|EU", "string", ""),
            ("|", "string?", "no value"),
            ("1767225600000", "int", "milliseconds"),
            ("1767225600", "int", "`fromSeconds`"),
            ("1767225600|1767225600000", "int", ""),
            ("2026-01-31|2026-01-31 09:30", "timestamp", "UTC"),
            ("2026-01-31|2026-02-30", "string", "2026-02-30"),
            ("03/04/2026|03/14/2026", "timestamp", 'timeFormat: "%m/%d/%Y"'),
            ("03/04/2026", "timestamp", '"%m/%d/%Y" fits the sample too'),
            ("31/01/26 9:30 PM", "timestamp", 'timeFormat: "%d/%m/%y %I:%M %p"'),
            ("Jan 1 2000", "timestamp", 'timeFormat: "%b %d %Y"'),
            ("2 Feb 2026 10:00:00 GMT", "timestamp", "%H:%M:%S %z"),
        ]
        for values, kind, words in columns:
            with self.subTest(values):
                pipeline = self.infer("id,x\n" + "".join(f"1,{value}\n" for value in values.split("|")))
                self.assert_type(pipeline, f"{{ id: int, x: {kind} }}")
                self.assertIn(words, pipeline)
                if not words:
                    self.assertNotIn("//", pipeline)

    def test_files_as_people_save_them(self):
        plain = "town,n\nKöln,1\nBonn,2\n"
        files = [
            (plain.encode("utf-8-sig"), "csv()"),
            (plain.encode("utf-16"), "csv()"),
            (plain.encode("cp1252"), 'csv(encoding: "windows-1252")'),
            (gzip.compress(plain.encode()), "csv()"),
            (plain.replace("\n", ",,\r\n"), "csv()"),
            (plain.replace(",", "\t"), r'csv(delimiter: "\t")'),
            ("sep=:\n" + plain.replace(",", ":"), 'csv(delimiter: ":")'),
            ("Towns,\n\n" + plain, "is a title"),
        ]
        for contents, words in files:
            with self.subTest(contents):
                pipeline = self.infer(contents)
                self.assert_type(pipeline, "{ town: string, n: int }")
                self.assertIn(words, pipeline)

    def test_a_first_line_of_values_is_a_row(self):
        pipeline = self.infer("a;1,5\nb;2\n")
        self.assert_type(pipeline, "{ column1: string, column2: float }")
        self.assertIn('csv(header: false, delimiter: ";")', pipeline)
        self.assert_type(self.infer("land,2025,2026\nx,1,2\n"), "{ land: string, `2025`: int, `2026`: int }")

    def test_names_for_groups_of_columns_are_a_title(self):
        self.assert_type(self.infer("Who,,What\na,b,n\nx,y,1\n"), "{ a: string, b: string, n: int }")

    def test_a_point_that_may_mark_thousands_is_not_read_as_a_fraction(self):
        self.assert_type(self.infer("a;b\n1.200;2,5\n"), "{ a: string, b: float }")

    def test_times_of_a_second_format_stay_text(self):
        pipeline = self.infer("a,b,c\n2026-01-31,31.01.2026,01.02.2026\n")
        self.assert_type(pipeline, "{ a: string, b: timestamp, c: timestamp }")
        self.assertIn("`as timestamp` reads these", pipeline)

    def test_names_and_paths_stay_text(self):
        header = ',if,"Unit\nPrice",a b,a_b,"${x} ""y"" // z",a`b,twice,twice'
        pipeline = self.infer(header + "\n0,1,2,3,4,5,6,7,8\n", 'a "${b}"\\\n.csv')
        self.assertEqual(pipeline.count("// Left out"), 4)
        self.assertEqual(self.rows(), [{"if": 1, "unit_price": 2, "a b": 3, "a_b": 4, '${x} "y" // z': 5}])

    def test_a_pipe_and_a_folder(self):
        self.assertIn('fromFile("-", csv())', self.finish(self.start(DFLOW, "infer", "-"), given=b"n\n1\n"))
        self.put("parts/a.csv", "n\n1\n")
        self.put("parts/b.csv", "n\n2\n")
        self.assertIn('all 2 files are like "a.csv"', self.infer(name="parts"))

    def test_a_record_that_a_job_could_not_read_is_reported(self):
        pipeline = self.infer("a,b\n" + "1,2\n" * 50000 + "x,y,z\n", status=1, says="sample:50002: ")
        self.assert_type(pipeline, "{ a: int, b: int }")

    def test_what_is_no_sample_is_refused(self):
        files = {"\n": "is empty", "\x7fELF\0": "zero bytes", "PK\3\4": "zip", "a,a\n1,2\n": "no column"}
        files |= {"Obj\1\2": "damaged", "PAR1\x15": "cut short"}
        for contents, words in files.items():
            with self.subTest(contents):
                self.assertEqual(self.infer(contents, status=1, says=words), "")
        self.infer(name="absent", status=3, says="absent")
        self.dflow("infer", status=2, says="too few arguments")


class Json(Infer):
    def test_every_arrangement_gives_one_type(self):
        rows = [
            {"id": 1, "zip": "12", "at": "2026-01-31T09:30:00Z", "user": {"a b": [1]}, "mixed": 1, "any": []},
            {"id": 2, "zip": "34", "at": None, "user": {"a b": [2.5, None], "ok": True}, "mixed": "x", "any": 1},
        ]
        for text in (
            "\n".join(map(json.dumps, rows)),
            json.dumps(rows),
            "\n".join(json.dumps(row, indent=2) for row in rows),
        ):
            self.assert_type(
                self.infer(text),
                "{ id: int, zip: string, at: timestamp?, user: { `a b`: list<float?>, ok: bool? }, "
                "mixed: string, any: json }",
            )
        self.assertEqual([row["mixed"] for row in self.rows()], ["1", "x"])

    def test_what_is_no_record(self):
        wide = json.dumps({"a": {str(key): 1 for key in range(300)}})
        files = {"[1, null]": "int?", "[1]\n[2]": "list<int>", "[]": "json", '{"a": {}}': "{ a: json }"}
        files |= {wide: "{ a: json }", r'{"a": "\ud800"}': "{ a: json }"}
        for text, kind in files.items():
            with self.subTest(text):
                self.assert_type(self.infer(text), kind)

    def test_broken_json_is_reported(self):
        self.infer('{"a": 1}\n{"a": \n', status=1, says="sample:2: invalid JSON")


class Schemas(Infer):
    def test_avro(self):
        fields = {
            "day": ({"type": "int", "logicalType": "date"}, date(2026, 1, 31)),
            "price": ({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}, Decimal("1.50")),
            "size": (["null", "long", "double"], 3),
            "tags": ({"type": "map", "values": {"type": "array", "items": "string"}}, {"a": ["b"]}),
            "next": (["null", "Node"], None),
            "either": (["string", "boolean"], True),
        }
        schema = {"type": "record", "name": "Node", "fields": [{"name": k, "type": v[0]} for k, v in fields.items()]}
        with DataFileWriter(
            self.put("sample", "").open("wb"), DatumWriter(), avro.schema.parse(json.dumps(schema))
        ) as out:
            out.append({name: value for name, (_, value) in fields.items()})
        pipeline = self.infer()
        self.assert_type(
            pipeline, "{ day: timestamp, price: decimal(2), size: float?, tags: map<string, list<string>> }"
        )
        self.assertIn('Left out: "next", which contains itself', pipeline)
        self.assertIn('Left out: "either", a union', pipeline)
        self.assertEqual(
            self.rows(), [{"day": "2026-01-31T00:00:00Z", "price": Decimal("1.50"), "size": 3, "tags": {"a": ["b"]}}]
        )

    def test_parquet(self):
        columns = {
            "Order ID": pa.array([2**64 - 1], pa.uint64()),
            "day": [date(2026, 1, 31)],
            "wait": [timedelta(seconds=2)],
            "price": [Decimal("1.50")],
            "lines": [[{"sku": "a"}]],
            "counts": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int32())),
        }
        table = pa.table(columns).append_column(pa.field("ok", pa.bool_(), nullable=False), [[True]])
        pq.write_table(table, self.folder / "sample")
        self.assert_type(
            self.infer(),
            "{ order_id: decimal(0)?, day: timestamp?, wait: duration?, price: decimal(2)?, "
            "lines: list<{ sku: string? }?>?, counts: map<string, int?>?, ok: bool }",
        )
        (row,) = self.rows()
        self.assertEqual((row["order_id"], row["wait"], row["counts"]), (2**64 - 1, 2000, {"a": 1}))
