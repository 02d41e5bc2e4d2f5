import io
import json

import avro.schema
from avro.datafile import DataFileWriter
from avro.io import BinaryEncoder, DatumWriter
from test_avro import SCHEMA, array, every_row, logical, record
from test_avro import container as by_hand

from seeds import seed

KINDS = "null boolean int long float double bytes string record enum fixed array map"
MEANINGS = "decimal uuid duration date time-millis timestamp-millis timestamp-nanos duration-micros"
WORDS = [
    *(f'"{word}"' for word in f"{KINDS} {MEANINGS}".split()),
    *('"default":null,', '"aliases":["a"],', '"namespace":"n",', '"size":0,', '"scale":38,', '["null","R"]'),
    *(b"\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01", b"\xff\xff\xff\xff\x0f", "avro.codec", "zstandard", "snappy"),
]


def fixed(size, name, **more):
    return logical("fixed", name, size=size, **more) | {"name": name}


SMALL = [
    (2, record("R", a=fixed(16, "uuid"), c=fixed(12, "duration")), b"0123456789abcdef" + bytes(4) + b"\1\0\0\0" * 2),
    (2, record("R", a={"type": "enum", "name": "E", "symbols": ["x", "y"]}, h="boolean", e="float"), b"\2\1\0\0\0\x3f"),
    (2, record("R", b=fixed(2, "decimal", precision=4, scale=1), d=logical("int", "date")), b"\xff\x85\x08"),
    (2, record("R", g=["null", "string", "int", "double"], f="bytes", c=logical("int", "time-millis")), b"\4\2\2y\2"),
    (1, record("R", id="long", x=["null", "R"], y={"type": "map", "values": array("null")}), b"\2\0\2\2k\4\0\0"),
    (3, record("R", a=array(record("S", b="long")), b={"type": "map", "values": "string"}), b"\3\4\2\4\0\2\2k\2v\0"),
    (3, record("R", c=["null", record("S", a=record("T", a="int"))]), b"\2\2"),
]
DEFAULTS = record("R", a="string", e="float", f="bytes", g=["null", "long"], h="boolean", b="string")
NESTED_DEFAULTS = record("R", a=array(record("S", b="long")), b={"type": "map", "values": ["null", "string"]})


def with_defaults(schema, *defaults):
    fields = [field | {"default": value, "aliases": ["id"]} for field, value in zip(schema["fields"], defaults)]
    return compact(schema | {"fields": fields})


def compact(schema):
    return json.dumps(schema, separators=(",", ":"))


def container(schema, rows, codec):
    file = io.BytesIO()
    writer = DataFileWriter(file, DatumWriter(), schema, codec)
    for row in rows:
        writer.append(row)
        writer.sync()
    return file.getvalue()


def encoded(schema, row):
    data = io.BytesIO()
    DatumWriter(schema).write(row, BinaryEncoder(data))
    return data.getvalue()


def seeds():
    every, rows = avro.schema.parse(json.dumps(SCHEMA)), list(every_row(3))
    yield seed([0, 0], container(every, rows, "null"))
    for row in rows:
        yield seed([0, 1], compact(SCHEMA), b"\1" + encoded(every, row))
        yield seed([1, 1], compact(SCHEMA), b"\1" + encoded(every, row))
    small = avro.schema.parse(json.dumps(record("R", id="long", text="string")))
    for codec in "null", "deflate", "zstandard", "bzip2":
        yield seed([1, 0], container(small, [{"id": n, "text": "ab" * 40} for n in range(2)], codec))
    snappy = b"\x0c\x0c\2\x14ab\x11\2" + bytes(4)  # Four bytes, a copy of eight more, and the checksum.
    yield seed([1, 0], by_hand(record("R", id="long", text="string"), [(1, snappy)], "snappy"))
    for number, schema, data in SMALL:
        yield seed([number, 1], compact(schema), b"\2" + data * 2, b"\1" + data)
        yield seed([number, 3], compact(schema), data, data)
    yield seed([2, 2], with_defaults(DEFAULTS, "x", 0.5, "\xff", None, True, "1.5"), compact(record("R")), b"\1")
    yield seed([3, 2], with_defaults(NESTED_DEFAULTS, [{"b": 1}], {"k": "v"}), compact(record("R")), b"\1")
