from datetime import date, time
from decimal import Decimal

from parquet_oracles import SCHEMA, WAYS, every_row, pa, pq

from seeds import seed

WORDS = [b"\xff\xff\xff\xff\x07", b"\xfe\xff\xff\xff\xff\xff\xff\xff\x7f", b"\x80\x01\x04", "PAR1", "array", "_tuple"]

# What is read, and not written.
OTHER_TYPES = [
    ("id", pa.int8(), -1),
    ("id", pa.uint32(), 2**31),
    ("id", pa.uint64(), 7),
    ("ratio", pa.float32(), 0.5),
    ("price", pa.decimal128(7, 2), Decimal("1.25")),
    ("text", pa.binary(3), b"abc"),
    ("text", pa.uuid(), bytes(16)),
    ("at", pa.date32(), date(2026, 1, 1)),
    ("at", pa.timestamp("ns"), 10**18),
    ("span", pa.time32("ms"), time(1)),
    ("maybe", pa.null(), None),
]
SPARK_NOTE = {"org.apache.spark.sql.parquet.row.metadata": '{"fields":[{"type":"interval day"}]}'}


def parts_of(table, store_schema=False, **options):
    file = pa.BufferOutputStream()
    with pq.ParquetWriter(file, table.schema, write_statistics=False, store_schema=store_schema, **options) as writer:
        writer.write_table(table, row_group_size=6)
        if table.schema.metadata:
            writer.add_key_value_metadata(table.schema.metadata)
    data = file.getvalue().to_pybytes()
    footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    return data[:footer], data[footer:-8]


def seeds():
    """Most have one column, so that a change is likely to land where it counts."""
    rows = [row | {"text": row["text"][:20]} for row in every_row(9)]
    every = pa.Table.from_pylist(rows, SCHEMA)
    for number, name in enumerate(SCHEMA.names):
        has_durations = name in ("span", "places")
        for way in "plain", "dictionary", "deltas", "split", ["default", "zstd", "lz4"][number % 3]:
            options = {key: value for key, value in WAYS[way].items() if key != "row_group_size"}
            parts = parts_of(every.select([name]), has_durations, **options)
            yield seed([0], *parts)
            if name in ("text", "counts", "places", "inner"):
                yield seed([1], *parts)
    for name, kind, value in OTHER_TYPES:
        table = pa.table({name: pa.array([value, None, value], kind)})
        yield seed([0], *parts_of(table, store_decimal_as_integer=True, **WAYS["plain"]))
    yield seed([0], *parts_of(pa.table({"ratio": pa.array([1, 2], pa.int16()).view(pa.float16())}), **WAYS["plain"]))
    yield seed([0], *parts_of(pa.table({"span": [1, 2]}, metadata=SPARK_NOTE), **WAYS["plain"]))
    yield seed([1], *parts_of(pa.table({"id": [1], "price": [Decimal("1.5")], "grid": [[[2]]]}), compression="gzip"))
    pages, footer = parts_of(every.slice(0, 2), True, **WAYS["plain"])
    yield seed([0], pages + footer + len(footer).to_bytes(4, "little") + b"PAR1")
