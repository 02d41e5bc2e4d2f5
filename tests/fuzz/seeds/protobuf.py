import random
import subprocess
import tempfile
from pathlib import Path

from binary import varint
from google.protobuf import descriptor_pb2, message_factory
from test_protobuf import fill

from seeds import TESTS, seed

KINDS = "double float int64 uint64 int32 fixed64 fixed32 bool string group bytes uint32 sfixed32 sint32 sint64"
STATEMENTS = "message enum oneof repeated optional required map< option reserved extend import package /* */ //"
WORDS = [
    *f"{KINDS} {STATEMENTS}".split(),
    *(f"google.protobuf.{name}" for name in "Timestamp Duration Struct Value ListValue Int64Value BytesValue".split()),
    *('[default="\\x41\\u00e9\\101"]', "[default=-0x10]", "[packed=true]", 'edition="2023";', "536870911"),
    *("option features.field_presence=IMPLICIT;", b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", b"\0\0\0\0\1\0"),
]

SCHEMAS = [
    (0, 'message M{required sint32 a=1;optional string b=2[default="a\\tb"];optional float c=3;}', b"\x08\3"),
    (
        0,
        "message M{enum E{X=0;Y=-1;}oneof o{E a=1[default=Y];int32 z=9;}optional E b=200;optional double c=3;}",
        b"\x48\1\xc0\x0c\0",
    ),
    (
        1,
        'syntax="proto3";package p;message M{message N{optional bytes a=1;bool b=2;}repeated fixed32 a=1;'
        "N b=2;map<string,uint64> c=3;}",
        b"\x0a\4\1\0\0\0\x12\2\x10\1\x12\3\x0a\1x\x1a\5\x0a\1k\x10\7",
    ),
    (
        2,
        'syntax="proto3";import "google/protobuf/timestamp.proto";import "google/protobuf/struct.proto";'
        "message M{google.protobuf.Timestamp a=1;google.protobuf.Value b=2;bytes c=3;}",
        b"\x0a\2\x08\5\x12\6\x32\4\x0a\2\x20\1\x1a\1x",
    ),
]


def descriptor_set(folder, name, *flags):
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run(["protoc", f"-I{folder}", *flags, f"-o{file.name}", name], check=True, capture_output=True)
        return file.read()


def seeds():
    described = descriptor_set(TESTS / "formats/protos", "shop/every.proto", "--include_imports")
    every = message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(described).file)["shop.v1.Every"]
    for number in range(8):
        message = every()
        fill(message, random.Random(number))
        data = message.SerializeToString(deterministic=True)
        yield seed([1, number % 2], data)
        yield seed([0, number % 2], varint(len(data)) + data + b"\2\x08\1" * 12)
    yield seed([1, 0], b"\0\0\0\0\1\2\2\x08\1", b"\xa3\x06\x08\1\xa4\x06")  # A registry's frame, and a group.
    for number, schema, data in SCHEMAS:
        yield seed([2, number], schema, data)
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "m.proto").write_text(schema)
            yield seed([2, number], descriptor_set(folder, "m.proto"), data)
