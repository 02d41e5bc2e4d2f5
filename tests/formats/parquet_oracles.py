"""pyarrow and DuckDB, which `scripts/engines` installs, and rows of every type for the tests of Parquet."""

import importlib
import json
import os
import random
import subprocess
import sys
import unittest
from datetime import datetime, timedelta, timezone
from decimal import Decimal, getcontext
from pathlib import Path

from binary import iso
from workspace import DFLOW

if not os.environ.get("PYARROW_PATH"):
    setting = subprocess.check_output([Path(__file__).resolve().parents[2] / "scripts/engines", "pyarrow"], text=True)
    os.environ["PYARROW_PATH"] = setting.strip().partition("=")[2]
sys.path.append(os.environ["PYARROW_PATH"])
pa, pq, duckdb = map(importlib.import_module, ("pyarrow", "pyarrow.parquet", "duckdb"))

getcontext().prec = 60
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
unless_sanitized = unittest.skipIf("/asan/" in DFLOW, "a sample of these tests is enough under ASan")

EVERY = """
type Row = {
  id: int, flag: bool, ratio: float, price: decimal(3), text: string, blob: bytes, at: timestamp, span: duration,
  extra: json, maybe: string?, score: float?, vote: bool?, grid: list<list<int?>>, counts: map<string, int>?,
  places: map<int, { town: string, waits: list<duration>? }>, inner: { long: { n: int }? },
}
"""


def required(name, kind):
    return pa.field(name, kind, nullable=False)


PLACE = pa.struct([required("town", pa.string()), ("waits", pa.list_(required("element", pa.duration("us"))))])
SCHEMA = pa.schema(
    [
        required("id", pa.int64()),
        required("flag", pa.bool_()),
        required("ratio", pa.float64()),
        required("price", pa.decimal128(38, 3)),
        required("text", pa.string()),
        required("blob", pa.binary()),
        required("at", pa.timestamp("us", "UTC")),
        required("span", pa.duration("us")),
        required("extra", pa.string()),
        ("maybe", pa.string()),
        ("score", pa.float64()),
        ("vote", pa.bool_()),
        required("grid", pa.list_(required("element", pa.list_(pa.int64())))),
        ("counts", pa.map_(pa.string(), required("value", pa.int64()))),
        required("places", pa.map_(pa.int64(), required("value", PLACE))),
        required("inner", pa.struct([("long", pa.struct([required("n", pa.int64())]))])),
    ]
)


def every_row(count):
    chance = random.Random(count)

    def some(make, most=3):
        return [make() for _ in range(chance.randint(0, most))]

    def maybe(value):
        return value if chance.random() < 0.7 else None

    def number(bits=63):
        return chance.choice([-(2**bits), 2**bits - 1, 0, chance.randint(-99, 99), chance.getrandbits(bits)])

    def span():
        return timedelta(microseconds=number(40))

    return [
        {
            "id": number(),
            "flag": chance.random() < 0.5,
            "ratio": chance.choice([0.0, 5e-324, -1.7976931348623157e308, chance.random()]),
            "price": Decimal(chance.choice([1 - 10**38, 10**38 - 1, number(), number(100)])).scaleb(-3),
            "text": chance.choice(["", "é😀", 'a "b"\n', "long " * 60, f"row {n}"]),
            "blob": bytes(some(lambda: chance.choice(b"ab\0\xff"), 20)),
            "at": EPOCH + timedelta(microseconds=number(52)),
            "span": span(),
            "extra": chance.choice(["null", '{"a":[1,"x"]}', str(n)]),
            "maybe": maybe(f"note {n // 100}") if n % 2000 < 1500 else None,
            "score": maybe(n / 8),
            "vote": maybe(n % 3 == 0),
            "grid": some(lambda: some(lambda: maybe(number()))),
            "counts": maybe([(key, number()) for key in "abc"[: chance.randint(0, 3)]]),
            "places": [(key, {"town": f"t{n % 7}", "waits": maybe(some(span))}) for key in range(chance.randint(0, 2))],
            "inner": {"long": maybe({"n": n})},
        }
        for n in range(count)
    ]


def as_printed(value, name=None):
    """What `rows_of` gives for it, once dflow has printed it as JSON."""
    if name == "extra":
        return json.loads(value)
    if isinstance(value, dict):
        return {key: as_printed(each, key) for key, each in value.items()}
    if isinstance(value, list) and name in ("counts", "places"):
        return {str(key): as_printed(each) for key, each in value}
    if isinstance(value, list):
        return [as_printed(each) for each in value]
    if isinstance(value, timedelta):
        return Decimal(value // timedelta(microseconds=1)) / 1000
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float):
        return Decimal(repr(value))
    return iso(value) if isinstance(value, datetime) else value


PLAIN = {"use_dictionary": False, "compression": "none"}
DELTAS = {
    "id": "DELTA_BINARY_PACKED",
    "at": "DELTA_BINARY_PACKED",
    "grid.list.element.list.element": "DELTA_BINARY_PACKED",
    "inner.long.n": "DELTA_BINARY_PACKED",
    "text": "DELTA_BYTE_ARRAY",
    "maybe": "DELTA_BYTE_ARRAY",
    "price": "DELTA_BYTE_ARRAY",
    "blob": "DELTA_LENGTH_BYTE_ARRAY",
    "vote": "RLE",
}
SPLIT = dict.fromkeys(["id", "ratio", "score", "price"], "BYTE_STREAM_SPLIT")
SMALL_PAGES = {"data_page_size": 200, "write_batch_size": 7}
# Options for pyarrow, which between them have every encoding, codec and kind of page.
WAYS = {
    "default": {},
    "plain": PLAIN,
    "dictionary": {"compression": "none"},
    "deltas": {**PLAIN, "column_encoding": DELTAS, "data_page_version": "2.0"},
    "split": {**PLAIN, "column_encoding": SPLIT, "use_deprecated_int96_timestamps": True},
    "zstd": {"compression": "zstd", "data_page_version": "2.0", "row_group_size": 700, **SMALL_PAGES},
    "gzip": {"compression": "gzip", "write_page_checksum": True, "version": "1.0", "write_page_index": True},
    "lz4": {"compression": "lz4", "dictionary_pagesize_limit": 300, **SMALL_PAGES},
}
