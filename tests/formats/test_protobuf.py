"""Protocol Buffers, against Google's protoc and its library for Python."""

import json
import random
import shutil
import subprocess
from datetime import timezone
from decimal import Decimal
from pathlib import Path

from binary import Binary, iso, rows_of, varint
from google.protobuf import descriptor_pb2, message_factory

EVERY = """
type Row = {
  id: int, flag: bool, ratio: float, narrow: float, text: string, blob: bytes, price: decimal(2)?, at: timestamp,
  span: duration?, extra: json?, maybe: int?, note: string?, numbers: list<int>, unpacked: list<int>,
  lines: list<{ sku: string, weights: list<float> }>, counts: map<string, int>,
  places: map<int, { town: string, floor: int? }>, colour: string, card: string?, voucher: int?, huge: decimal(0),
  small: int, wide: int, far: int,
}
param schema: string
source rows: Row = fromFile("in.pb", protobuf(schema))
sink file = rows |> toFile("out.pb", protobuf(schema, "Every"))
sink shown = rows |> print(json())
"""
OLD = "{id:i,name:s,level:i,ratio:f?,numbers:[i],parent:{id:i,numbers:[i]}?}"


def fill(message, chance):
    """Returns the row that it should be read as."""

    def text():
        return "".join(chance.choices('ab"\n\0é\U0001f600', k=chance.choice([0, 3, 50])))

    def signed(bits):
        return chance.choice([0, -1, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1, chance.randrange(-300, 300)])

    def maybe(value):
        return chance.choice([None, value])

    plain = {"id": signed(64), "flag": chance.random() < 0.5, "text": text(), "small": signed(32), "wide": signed(64)}
    plain |= {"ratio": signed(16) / 8, "narrow": signed(16) / 4, "huge": signed(64) % 2**64, "far": abs(signed(32))}
    plain |= {"maybe": maybe(signed(32)), "numbers": [signed(64) for _ in range(chance.choice([0, 1, 40]))]}
    plain |= {"unpacked": [signed(32) % 2**32] * 2, "colour": chance.choice(["NONE", "RED", "DARK"])}
    plain |= {"card": None, "voucher": None} | chance.choice([{}, {"card": text()}, {"voucher": signed(32) % 2**32}])
    plain |= {"lines": [{"sku": text(), "weights": [0.5] * size} for size in range(chance.randrange(3))]}
    plain |= {"counts": {text(): signed(32) for _ in range(chance.randrange(3))}}
    message.MergeFrom(type(message)(**plain))
    row = plain | {"blob": text(), "note": maybe(text()), "price": maybe(Decimal(signed(32)).scaleb(-2))}
    row |= {"span": maybe(signed(32)), "extra": maybe({"a": [1, 2.5, None, True, {"b": text()}, []]}), "places": {}}
    message.blob = row["blob"].encode()
    message.price = "" if row["price"] is None else str(row["price"])
    message.at.FromMicroseconds(chance.randrange(-(10**15), 10**16))
    if row["note"] is not None:
        message.note.value = row["note"]
    if row["span"] is not None:
        message.span.FromMilliseconds(row["span"])
    if row["extra"]:
        message.extra.update(row["extra"])
    for key in range(chance.randrange(3)):
        row["places"][str(-key)] = place = {"town": text(), "floor": maybe(signed(32))}
        message.places[-key].CopyFrom(type(message.places[-key])(**place))
    return row | {"at": iso(message.at.ToDatetime().replace(tzinfo=timezone.utc))}


def split(data):
    while data:
        end = next(i for i, byte in enumerate(data) if byte < 0x80) + 1
        size = sum((byte & 0x7F) << 7 * i for i, byte in enumerate(data[:end]))
        yield data[end : end + size]
        data = data[end + size :]


class Protobuf(Binary):
    def compile(self, name, message):
        """Leaves the descriptor set in `set.desc`, and returns the class."""
        shutil.copytree(Path(__file__).parent / "protos", self.folder / "protos")
        command = ["protoc", "-Iprotos", "--include_imports", "-oset.desc", name]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        files = descriptor_pb2.FileDescriptorSet.FromString((self.folder / "set.desc").read_bytes()).file
        return message_factory.GetMessages(files)[message]

    def test_every_type_goes_both_ways(self):
        every = self.compile("shop/every.proto", "shop.v1.Every")
        chance = random.Random(3)
        messages = [every() for _ in range(300)]
        rows = [fill(message, chance) for message in messages]
        encoded = [message.SerializeToString(deterministic=True) for message in messages]
        whole = b"".join(varint(len(data)) + data for data in encoded)
        self.put("in.pb", whole)
        self.build(EVERY)
        for schema, chunk_bytes in ("protos/shop/every.proto", "4000"), ("set.desc", "64"):
            self.assert_same(rows_of(self.run_job(f"schema={schema}", DFLOW_CHUNK_BYTES=chunk_bytes)), rows)
            self.assert_same(list(split((self.folder / "out.pb").read_bytes())), encoded)
        self.put("in.pb", whole[:-1])
        self.run_job("schema=set.desc", status=1, says="in.pb:300: the file ends in the middle of a message")
        self.put("in.pb", b"\xff\xfe\xff\x7f")  # Not a byte order mark.
        self.run_job("schema=set.desc", status=1, says="in.pb:1: the size before the message is damaged")

    def test_proto2_merging_and_frames(self):
        old = self.compile("old.proto", "old.Old")
        first = old(id=1, legacy={"inner": 4}, numbers=[1], parent={"id": 5, "numbers": [6]}).SerializeToString()
        second = old(id=2, parent={"id": 7, "numbers": [8]}).SerializeToString() + b"\x32\2\2\3"
        merged = old.FromString(first + second)
        row = {"id": 2, "name": merged.name, "level": merged.level, "ratio": None, "numbers": list(merged.numbers)}
        row["parent"] = {"id": merged.parent.id, "numbers": list(merged.parent.numbers)}
        for schema in "protos/old.proto", "set.desc":
            arguments = ["protobuf", OLD, f"schema={schema}", "message=Old"]
            framed = [frame + first + second for frame in (b"", b"\0\0\0\0\7\0", b"\0\0\0\0\7\4\2\0")]
            self.assertEqual([json.loads(text) for text in self.ask(arguments, framed)], [row] * 3)
            self.assertEqual(self.ask(arguments, [row]), [old(**row).SerializeToString().hex()])
        answers = {
            b"": "! field `id`: found no value",
            b"\x0a\0": "! field `id`: found another type than `int32`",
            b"\x12\5a": "! the bytes are not a whole",
            b"\x2b" * 100000: "! the bytes are not a whole",
            b"\x08\1\x12\1\xff": '! field `name`: found "\\xff", expected text in UTF-8',
            b"\0\0": "! the message starts with a zero byte",
        }
        for found, start in zip(self.ask(arguments, answers), answers.values(), strict=True):
            self.assertEqual(found[: len(start)], start)

    def test_what_does_not_fit_is_refused(self):
        self.compile("shop/every.proto", "shop.v1.Every")
        self.put("lost.proto", 'import "a/b.proto"; message M { optional a.B b = 1; optional int32 n = 2; }')
        self.put("broken.proto", "message M {\n  int32 n = 1\n}")
        every, old = "schema=protos/shop/every.proto", "schema=protos/old.proto"
        for arguments, rows, status, says in [
            (["{txet:s}", every], [], 2, "field `txet`: `shop.v1.Every` has no such field; did you mean `text`?"),
            (["{numbers:i}", every], [], 2, "the schema has `repeated sint64`, which does not match an `int`"),
            (["{id:i}", old], [], 2, "must name one message of protos/old.proto, which has `old.Other`, `old.Old`"),
            (["{n:i}", "schema=broken.proto"], [], 2, 'broken.proto:3: found "}", expected `;`'),
            (["{n:i}", "schema=none.proto"], [], 2, "cannot read the schema none.proto"),
            (["{n:i}", "schema=lost.proto"], [], 0, ""),
            (["{b:i}", "schema=lost.proto"], [], 2, 'no type `a.B`, and its import "a/b.proto" was not found'),
            (["{id:i?}", every], [{}], 1, "field `id`: it is null, which the schema cannot tell from zero"),
            (["{huge:i}", every], [{"huge": -1}], 1, 'field `huge`: "-1" does not fit the schema\'s `uint64`'),
            (["{colour:s}", every], [{"colour": "PINK"}], 1, "does not fit the schema's `shop.common.Colour`"),
            (["{card:s,voucher:i}", every], [{"card": "", "voucher": 1}], 1, "it is in a `oneof` with `card`"),
        ]:
            with self.subTest(says):
                self.ask(["protobuf", *arguments], rows, status, says)

    def test_the_last_of_a_oneof_counts_and_new_enum_values_are_kept(self):
        self.compile("shop/every.proto", "shop.v1.Every")
        arguments = ["protobuf", "{card:s?,colour:s}", "schema=set.desc"]
        answers = self.ask(arguments, [b"\x9a\1\1x\xa0\1\1\x90\1\x09", {"colour": "9"}])
        self.assertEqual(answers, ['{"card":null,"colour":"9"}', "900109"])

    def test_a_message_is_found_by_any_end_of_its_name(self):
        self.compile("shop/every.proto", "shop.v1.Every")
        for name in "Line", "Every.Line", "v1.Every.Line":
            arguments = ["protobuf", "{sku:s}", "schema=set.desc", f"message={name}"]
            self.assertEqual(self.ask(arguments, [b"\n\1x"]), ['{"sku":"x"}'])

    def test_features_of_an_edition(self):
        """Debian's protoc is older than editions, so these bytes are worked out by hand."""
        self.put(
            "new.proto",
            'edition = "2023"; message M { int32 a = 1; int32 b = 2 [features.field_presence = IMPLICIT];'
            "repeated int32 c = 3; repeated int32 d = 4 [features.repeated_field_encoding = EXPANDED]; }",
        )
        arguments = ["protobuf", "{a:i?,b:i?,c:[i],d:[i]}", "schema=new.proto"]
        answers = self.ask(arguments, [b"", {"a": 0, "b": 0, "c": [1], "d": [1]}])
        self.assertEqual(answers, ['{"a":null,"b":0,"c":[],"d":[]}', "08001a01012001"])
