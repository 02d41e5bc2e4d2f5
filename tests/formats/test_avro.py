"""Avro container files, against Apache's library for Python."""

import bz2
import gzip
import json
import lzma
import random
import signal
import time
import warnings
from datetime import date, datetime, timedelta, timezone
from datetime import time as time_of_day
from decimal import Decimal, getcontext

import avro.codecs
import avro.schema
from avro.datafile import DataFileReader, DataFileWriter
from avro.io import DatumReader, DatumWriter
from binary import Binary, iso, rows_of, varint

getcontext().prec = 60
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)

EVERY = """
type Row = {
  id: int, flag: bool, ratio: float, price: decimal(3), text: string, blob: bytes, at: timestamp, span: duration,
  extra: json, maybe: string?, grid: list<list<int?>>, counts: map<string, int>, places: map<int, { town: string }>,
  inner: { long: { n: int }? },
}
param input: string
param compression: string = "none"
source rows: Row = fromFile(input, avro())
sink file = rows |> toFile("out.avro", avro(compression: compression))
sink parts = rows |> toDirectory("parts-${compression}", avro(compression: compression), partitionBy: { .flag })
sink shown = rows |> print(json())
"""


def record(name, /, **fields):
    return {"type": "record", "name": name, "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


def logical(kind, name, /, **more):
    return {"type": kind, "logicalType": name, **more}


def array(items):
    return {"type": "array", "items": items}


SCHEMA = record(
    "Every",
    id="long",
    flag="boolean",
    ratio="double",
    price=logical("bytes", "decimal", precision=38, scale=3),
    text="string",
    blob="bytes",
    at=logical("long", "timestamp-micros"),
    span="long",
    extra="string",
    maybe=["string", "null"],
    grid=array(array(["null", "long"])),
    counts={"type": "map", "values": "long"},
    places=array(record("Entry", key="long", value=record("Place", town="string"))),
    inner=record("Inner", long=["null", record("Deep", n="long")]),
)


def every_row(count):
    chance = random.Random(7)

    def text():
        return "".join(chance.choices('ab"\\\n\0é日\U0001f600', k=chance.choice([0, 3, 15, 16, 70])))

    def whole():
        return chance.choice([0, -1, 63, 64, -(2**63), 2**63 - 1, chance.getrandbits(chance.randrange(1, 63))])

    for n in range(count):
        digits = chance.choice([0, 127, 128, 129, 10**38 - 1, chance.getrandbits(chance.randrange(1, 120))])
        yield {
            "id": n,
            "flag": chance.random() < 0.5,
            "ratio": chance.uniform(-1, 1) * 10 ** chance.randrange(-30, 30),
            "price": Decimal(digits * chance.choice([1, -1])).scaleb(-3),
            "text": text(),
            "blob": text().encode() + chance.choice([b"", b"\xff"]),
            "at": EPOCH + timedelta(microseconds=chance.randrange(-(10**15), 10**16)),
            "span": chance.randrange(-(10**9), 10**9),
            "extra": json.dumps({"a": [n, None]}, separators=(",", ":")),
            "maybe": chance.choice([None, text()]),
            "grid": [[chance.choice([None, whole()]) for _ in range(size)] for size in range(chance.randrange(4))],
            "counts": {text(): whole() for _ in range(chance.randrange(3))},
            "places": [{"key": key, "value": {"town": text()}} for key in range(-1, chance.randrange(-1, 3))],
            "inner": {"long": chance.choice([None, {"n": whole()}])},
        }


def as_json(row):
    return row | {
        "ratio": Decimal(repr(row["ratio"])),
        "blob": row["blob"].decode(errors="backslashreplace"),
        "at": iso(row["at"]),
        "extra": json.loads(row["extra"]),
        "places": {str(entry["key"]): entry["value"] for entry in row["places"]},
    }


def counted(data):
    return varint(2 * len(data)) + data


def container(schema, blocks, codec="null"):
    """By hand, for what the library will not write."""
    sync = bytes(range(16))
    meta = counted(b"avro.schema") + counted(json.dumps(schema).encode()) + counted(b"avro.codec")
    head = b"Obj\1\4" + meta + counted(codec.encode()) + b"\0" + sync
    return head + b"".join(varint(2 * count) + counted(data) + sync for count, data in blocks)


class Avro(Binary):
    def write(self, name, schema, rows, codec="null", block_rows=50):
        with DataFileWriter(
            (self.folder / name).open("wb"), DatumWriter(), avro.schema.parse(json.dumps(schema)), codec
        ) as writer:
            for n, row in enumerate(rows, 1):
                writer.append(row)
                if n % block_rows == 0:
                    writer.sync()

    def read(self, pattern):
        warnings.simplefilter("ignore")  # It does not know `duration-micros` or `map`, and rightly passes over them.
        rows = []
        for path in sorted(self.folder.glob(pattern)):
            with DataFileReader(path.open("rb"), DatumReader()) as reader:
                rows += reader
        return rows

    def test_every_type_goes_both_ways_in_every_codec(self):
        self.build(EVERY)
        rows = list(every_row(300))
        written = [row | {"span": row["span"] * 1000} for row in rows]
        for codec, compression in ("null", "none"), ("deflate",) * 2, ("snappy",) * 2, ("zstandard", "zstd"):
            with self.subTest(codec):
                self.write("in.avro", SCHEMA, rows, codec, block_rows=7)
                shown = self.run_job("input=in.avro", f"compression={compression}", DFLOW_CHUNK_BYTES="64")
                self.assert_same(rows_of(shown), [as_json(row) for row in rows])
                self.assertIn(codec.encode(), (self.folder / "out.avro").read_bytes())
                self.assert_same(self.read("out.avro"), written)
                parts = self.read(f"parts-{compression}/flag=true/part-*.avro")
                self.assert_same(parts, [row for row in written if row["flag"]])
                (self.folder / f"parts-{compression}").rename(self.folder / f"old-{compression}")
        (self.folder / "out.avro").rename(self.folder / "own.avro")
        self.assertEqual(self.run_job("input=own.avro"), shown)
        piped = self.start("./job", "input=-", "compression=snappy", DFLOW_CHUNK_BYTES="64")
        self.assertEqual(self.finish(piped, given=gzip.compress((self.folder / "in.avro").read_bytes())), shown)

    def test_schemas_are_resolved_and_logical_types_read(self):
        self.put(
            "mine.avsc",
            '{"type": "record", "name": "Mine", "fields": [{"name": "label", "type": "string", "aliases": ["old"]},'
            '{"name": "added", "type": {"type": "map", "values": ["null", "int"]}, "default": {"a": 1, "b": null}}]}',
        )
        self.build("""
          type Row = {
            day: timestamp, at: timestamp, local: timestamp, clock: duration, wider: float, narrow: float,
            price: decimal(4), colour: string, uuid: string, either: int,
            label: string, added: map<string, int?>, absent: int?,
          }
          source rows: Row = fromFile("in.avro", avro(schema: "mine.avsc"))
          sink out = rows |> print()
          sink bad = rejected(rows) |> map(.reason) |> toFile("bad.txt", lines())
        """)
        schema = record(
            "Theirs",
            tree=record("Tree", kids=array("Tree"), tags={"type": "map", "values": "float"}),
            at=logical("long", "timestamp-millis"),
            day=logical("int", "date"),
            local=logical("long", "local-timestamp-nanos"),
            clock=logical("int", "time-millis"),
            wider="int",
            narrow="float",
            price=logical("fixed", "decimal", name="Price", size=20, precision=9, scale=2),
            colour={"type": "enum", "name": "a.Colour", "symbols": ["RED", "BLUE"]},
            uuid=logical("fixed", "uuid", name="Id", size=16),
            either=["null", "int", "boolean"],
            old="string",
        )
        row = {
            "tree": {"kids": [{"kids": [], "tags": {"a": 1.0}}], "tags": {}},
            "at": EPOCH + timedelta(milliseconds=1500),
            "day": date(1969, 12, 31),
            "local": -1,
            "clock": time_of_day(0, 1),
            "wider": 3,
            "narrow": 0.5,
            "price": Decimal("-12.34"),
            "colour": "BLUE",
            "uuid": bytes(range(16)),
            "either": 5,
            "old": "x",
        }
        self.write("in.avro", schema, [row | {"either": None}, row, row | {"either": True}], block_rows=2)
        self.assertEqual(
            self.run_job(),
            '{"day":"1969-12-31T00:00:00Z","at":"1970-01-01T00:00:01.500Z","local":"1969-12-31T23:59:59.999999Z",'
            '"clock":60000,"wider":3.0,"narrow":0.5,"price":-12.3400,"colour":"BLUE",'
            '"uuid":"00010203-0405-0607-0809-0a0b0c0d0e0f","either":5,"label":"x","added":{"a":1,"b":null},'
            '"absent":null}\n',
        )
        first, second = (self.folder / "bad.txt").read_text().splitlines()
        self.assertRegex(first, "^in.avro:1: field `either`: found null")
        self.assertRegex(second, "^in.avro:3: field `either`: the schema has `boolean`")

    def test_odd_and_damaged_files(self):
        self.build('source rows: { n: int } = fromFile("in.avro", avro())\nsink out = rows |> print()')
        plain = record("R", n="long")
        for data, output in [
            (b"", ""),
            (container(plain, []), ""),
            (container(plain, [(1, bz2.compress(b"\2"))], "bzip2"), '{"n":1}\n'),
            (container(plain, [(1, lzma.compress(b"\2"))], "xz"), '{"n":1}\n'),
            (container(record("R", a=array("int"), n="int"), [(0, b""), (1, b"\3\4\2\2\0\2")]), '{"n":1}\n'),
        ]:
            self.put("in.avro", data)
            self.assertEqual(self.run_job(), output)
        bomb = avro.codecs.ZstandardCodec.compress(bytes(65 << 20))[0]
        for data, says in [
            (b"n\n1\n", ":1: this is not an Avro container file"),
            (container(plain, [])[:-1], ":1: the header of the Avro file is damaged or cut short"),
            (container(plain, [], "lzo"), ':1: the file has the codec "lzo"'),
            (container(record("R", n="Nope"), []), ":1: the file's schema is invalid: field `n`: no type has"),
            (container(record("R", n=[{"type": ["int"]}]), []), ":1: the file's schema is invalid: field `n`: a union"),
            (container(record("R", n="double"), []), ":1: field `n`: the schema has `double`, which cannot be read as"),
            (container(record("R", N="long"), []), ':1: field `n`: the schema has no such field; did you mean "N"?'),
            (container(plain, [(2, b"\2\2"), (1, b"\2")])[:-1], ":3: the file ends in the middle of a block"),
            (container(plain, [(1, b"\2")])[:-1] + b"x", ":1: the block does not end with the file's sync marker"),
            (container(plain, [(1, b"\2\2")]), ":2: the block has more bytes than its records take"),
            (container(plain, [(2, b"\2")]), ":2: field `n`: the bytes end before the record does"),
            (container(plain, [(2**61, b"\2")]), ":1: the data stands for far more values"),
            (container(plain, []) + b"\2" + varint(2**62), ":1: the block is longer than the limit"),
            (container(plain, [(1, bomb)], "zstandard"), ":1: the block expands to more than the limit"),
            (container(plain, [(1, b"\1\0\2abcd")], "snappy"), ":1: the compressed block is damaged"),
            (container(record("R", a=array("null"), n="int"), [(1, varint(2**62))]), ":1: field `a`: the data stands"),
            (container(record("R", a="R", n="int"), [(1, b"")]), ":1: field `a`: the value is nested more than 256"),
        ]:
            with self.subTest(says):
                self.put("in.avro", data)
                self.run_job(status=1, says=f"in.avro{says}")

    def test_a_killed_job_goes_on_from_the_middle_of_a_file(self):
        self.build("""
          param rounds: int = 0
          fn slow(n: int) -> bool {
            var text = "${n}"
            for i in range(0, rounds) { text = sha256(text) }
            return text != ""
          }
          job { checkpoints: "ck", checkpointEvery: 20ms }
          source rows: { n: int } = fromFile("in.avro", avro())
          let slowed = rows |> filter(slow(.n))
          sink parts = slowed |> toDirectory("parts", avro(compression: "deflate"), partitionBy: { odd: .n % 2 })
          sink file = slowed |> toFile("out.avro", avro(compression: "zstd"))
        """)
        rows = [{"n": n} for n in range(20000)]
        self.write("in.avro", record("R", n="long"), rows, "deflate", block_rows=10)
        job = self.start("./job", "rounds=5000", DFLOW_CHUNK_BYTES="64")
        while len(list(self.folder.glob("parts/*/part-*"))) < 4:
            self.assertIsNone(job.poll())
            time.sleep(0.02)
        job.send_signal(signal.SIGKILL)
        job.wait()
        self.assertLess(len(self.read("parts/*/part-*")), len(rows))
        self.run_job("--parallelism=3", says="resuming from")
        self.assert_same(self.read("out.avro"), rows)
        self.assert_same(sorted(self.read("parts/*/part-*"), key=lambda row: row["n"]), rows)
