"""Formats as messages. The schema registry is a stand-in, written from Confluent's reference of its API."""

import base64
import io
import json
import threading
from datetime import timedelta
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import avro.schema
from avro.io import BinaryDecoder, BinaryEncoder, DatumReader, DatumWriter
from binary import Binary
from test_avro import EPOCH, logical, record

SECRET = "se/cr+t@1"
ROW = "{id:i,name:s?}"


def encode(schema, row):
    data = io.BytesIO()
    DatumWriter(avro.schema.parse(json.dumps(schema))).write(row, BinaryEncoder(data))
    return data.getvalue()


def decode(schema, data):
    return DatumReader(avro.schema.parse(schema)).read(BinaryDecoder(io.BytesIO(data)))


def frame(number):
    return b"\0" + number.to_bytes(4, "big")


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        if self.headers["Authorization"] != "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode():
            self.answer(401, {"error_code": 401, "message": "Unauthorized"})
        elif server.failures:
            self.answer(*server.failures.pop())
        elif self.path in server.answers:
            self.answer(200, server.answers[self.path])
        else:
            self.answer(404, {"error_code": 40403, "message": "Schema not found"})

    def do_POST(self):
        self.server.posted = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.do_GET()
        subject = self.path.removesuffix("/versions")
        if self.status == 200 and subject != self.path:
            self.server.answers[subject] = {**self.server.answers[self.path], "version": 3}

    def answer(self, status, body):
        self.status = status
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


class WithRegistry(Binary):
    def setUp(self):
        super().setUp()
        self.server = HTTPServer(("127.0.0.1", 0), Registry)
        self.server.asked, self.server.failures = [], []
        self.server.answers = {"/subjects/orders%2Fall-value/versions": {"id": 70000}}
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.place = f"127.0.0.1:{self.server.server_port}"
        self.avro = ["avro", ROW, f"registry=http://me:{SECRET}@{self.place}/"]
        self.environment["no_proxy"] = "127.0.0.1"

    def register(self, number, schema, **more):
        self.server.answers[f"/schemas/ids/{number}"] = {"schema": json.dumps(schema), **more}

    def test_each_message_is_read_by_the_schema_that_it_names(self):
        old, new = record("A", id="int"), record("A", name="string", gone="double", id="long")
        self.register(1, old)
        self.register(2, new)
        self.register(3, record("A", id="double"))
        self.register(4, "syntax = 'proto3';", schemaType="PROTOBUF")
        self.register(5, record("A", x="lib.X", id="int"), references=[{"name": "lib.X", "subject": "x", "version": 2}])
        self.server.answers["/subjects/x/versions/2?deleted=true"] = {"schema": json.dumps(record("lib.X", n="int"))}
        self.server.failures = [(503, {})]
        first = frame(1) + encode(old, {"id": 7})
        answers = {
            first: '{"id":7,"name":null}',
            frame(2) + encode(new, {"name": "é", "gone": 1.0, "id": -8}): '{"id":-8,"name":"é"}',
            frame(5) + b"\2\4": '{"id":2,"name":null}',
            first + b"\0": "! the message has more bytes than its record takes",
            frame(1): "! field `id`: the bytes end before the record does",
            frame(3): "! schema 3: field `id`: the schema has `double`, which cannot be read as an `int`",
            frame(4): '! schema 4: it is for "PROTOBUF", not for Avro',
            frame(9): "! the registry has no schema with the id 9",
            b"{}": "! the message does not start with a zero byte and the id of a schema",
        }
        self.assertEqual(self.ask(self.avro, answers), list(answers.values()))
        self.assertEqual(self.server.asked.count("/schemas/ids/1"), 2)

    def test_a_sink_registers_its_schema(self):
        rows = [{"id": 1, "name": None}, {"id": -(2**63), "name": "x" * 100}]
        for row, text in zip(rows, self.ask(self.avro, rows), strict=True):
            self.assertEqual(bytes.fromhex(text)[:5], frame(70000))
            self.assertEqual(decode(self.server.posted["schema"], bytes.fromhex(text)[5:]), row)

    def test_a_sink_needs_no_right_to_write_a_schema_that_is_there(self):
        self.server.answers = {"/subjects/orders%2Fall-value": {"id": 4, "version": 1}}
        self.assertEqual(self.ask(self.avro, [{"id": 1}]), [(frame(4) + b"\2\0").hex()])

    def test_a_protobuf_sink_registers_its_file_after_the_imports(self):
        text = """syntax = "proto3"; import "lib/money.proto"; import "google/protobuf/timestamp.proto";
            message First { int64 id = 1; message Inner { int64 id = 1; } } enum Kind { NONE = 0; }
            message Second { int64 id = 1; Money price = 2; }"""
        self.put("shop.proto", text)
        self.put("lib/money.proto", 'syntax = "proto3"; message Money { int64 cents = 1; }')
        imported = "/subjects/lib%2Fmoney.proto"
        self.server.answers[f"{imported}/versions"] = {"id": 5}
        protobuf = ["protobuf", "{id:i}", "schema=shop.proto", self.avro[2]]
        for name, indexes in ("First", b"\0"), ("Second", b"\2\2"):
            written = frame(70000) + indexes + b"\x08\7"
            answers = self.ask([*protobuf, f"message={name}"], [{"id": 7}, written])
            self.assertEqual(answers, [written.hex(), '{"id":7}'])
        own = "/subjects/orders%2Fall-value"
        self.assertEqual(self.server.asked[:5], [imported, f"{imported}/versions", imported, own, f"{own}/versions"])
        references = [{"name": "lib/money.proto", "subject": "lib/money.proto", "version": 3}]
        self.assertEqual(self.server.posted, {"schema": text, "schemaType": "PROTOBUF", "references": references})
        self.ask([*protobuf, "message=Inner"], [{"id": 7}], 2, "declares `First.Inner` at its top level")
        self.put("lib/money.proto", 'import "shop.proto";')
        self.ask([*protobuf, "message=First"], [{"id": 7}], 2, "or form a loop")

    def test_failures_say_what_happened_and_hide_the_credentials(self):
        at = f"the schema registry at http://{self.place} "
        wrong = ["avro", ROW, f"registry=http://me:wrong@{self.place}"]
        self.ask(wrong, [frame(1)], 3, at + "refused the credentials when asked for schema 1 (HTTP 401)\n")
        self.server.failures = [(409, {"error_code": 409, "message": "Incompatible"}), (404, {"error_code": 40403})]
        self.ask(self.avro, [{"id": 1}], 1, 'to the subject `orders/all-value` (HTTP 409): "Incompatible"\n')
        self.server.failures = [(404, "<html>")]
        self.ask(self.avro, [frame(1)], 3, "(HTTP 404): its answer is not that of a registry\n")
        self.server.failures = [(500, {"message": "Store"})] * 6
        self.ask(self.avro, [frame(1)], 3, at + 'failed when asked for schema 1 (HTTP 500): "Store"\n')
        self.ask(["avro", ROW, f"registry=me:{SECRET}@{self.place}"], [], 2, "must start with http:// or https://\n")


class WithSchema(Binary):
    SCHEMA = record(
        "Given",
        small="int",
        at=logical("long", "timestamp-millis"),
        price=["null", "string", logical("fixed", "decimal", name="Price", size=4, precision=6, scale=3)],
        colour={"type": "enum", "name": "Colour", "symbols": ["RED", "BLUE"]},
        unset=["int", "null"],
    )
    SCHEMA["fields"].append({"name": "origin", "type": "bytes", "default": "\xff"})
    AVRO = ("avro", "{colour:s,price:d?,at:t,small:i?}", f"schema={json.dumps(SCHEMA)}")
    GOOD = {"colour": "BLUE", "price": -1.5, "at": "1970-01-01T00:00:01Z", "small": 3}

    def test_rows_are_written_as_the_schema_asks(self):
        expected = self.GOOD | {"price": Decimal("-1.500"), "at": EPOCH + timedelta(seconds=1)}
        data = encode(self.SCHEMA, expected | {"unset": None, "origin": b"\xff"})
        written, read = self.ask(self.AVRO, [self.GOOD, data])
        self.assertEqual((written, json.loads(read)), (data.hex(), self.GOOD))

    def test_what_does_not_fit_is_refused(self):
        for change, says in [
            ({"small": 2**31}, 'field `small`: "2147483648" does not fit the schema\'s `int`'),
            ({"small": None}, "field `small`: it is null"),
            ({"price": 1000}, 'field `price`: "1000.00" does not fit'),
            ({"colour": "GREEN"}, 'field `colour`: "GREEN" does not fit'),
        ]:
            self.ask(self.AVRO, [self.GOOD | change], 1, says)
        self.ask(["avro", "{small:i}", self.AVRO[2]], [{"small": 1}], 2, "field `at`: the rows lack it")
        self.ask(["avro", ROW], [b"\2\0"], 2, "needs `registry` or `schema`")


class Debezium(Binary):
    def test_a_message_gives_all_of_its_change_or_none(self):
        answers = {
            b'{\n"op":"u","before":{"id":1},"after":{"id":2}}': '-{"id":1,"name":null}+{"id":2,"name":null}',
            b'{"schema":null,"payload":null}': "",
            b"": "",
            b'{"op":"u","before":{"id":1},"after":{"id":[]}}': "! field `id`: found an array, expected a whole number",
            b'{"op":"t","source":{}}': "! the table was truncated, and the event does not say which rows left",
        }
        self.assertEqual(self.ask(["debezium", ROW], answers), list(answers.values()))
