"""The files that the pipelines in traps/ read."""

import gzip
import json
import random


def note_line(draw, number):
    if number % 41 == 0:
        return f"not a number,{number}\n"
    lines = "".join(f"\n{draw.randrange(1000)},looks like a row" for _ in range(draw.randrange(6)))
    return f'{number},"""{lines}"\n'


def avro_long(number):
    zigzag = 2 * number
    groups = [zigzag >> shift & 0x7F for shift in range(0, max(zigzag.bit_length(), 1), 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def avro_bytes(data):
    return avro_long(len(data)) + data


def dense_avro(block_count, block_rows=12):
    """Each record ends in a list of nulls, which takes a few bytes however long it is."""
    nulls = {"name": "nulls", "type": {"type": "array", "items": "null"}}
    schema = {"type": "record", "name": "R", "fields": [{"name": "id", "type": "long"}, nulls]}
    sync = b"sixteen bytes..."
    file = b"Obj\1\2" + avro_bytes(b"avro.schema") + avro_bytes(json.dumps(schema).encode()) + b"\0" + sync
    for first in range(0, block_count * block_rows, block_rows):
        records = (avro_long(n) + avro_long(1 + n % 60) + b"\0" for n in range(first, first + block_rows))
        file += avro_long(block_rows) + avro_bytes(b"".join(records)) + sync
    return file


def write_trap_inputs(folder, rows=400):
    """Each part starts a minute after the last, and has a few rows that are late."""
    draw = random.Random(1)
    for name in ("parts", "notes"):
        (folder / name).mkdir(parents=True)
    for part in range(3):
        times = [part * 60_000 + i * 200 - draw.choice([0, 0, 900, 1500, 9000]) for i in range(rows)]
        lines = [f"{part * rows + i},{draw.randrange(7)},{time}\n" for i, time in enumerate(times)]
        (folder / f"parts/{part}.csv").write_text("id,key,ts\n" + "".join(lines))
    texts = ["id,note\n" + "".join(note_line(draw, n) for n in range(first, first + rows)) for first in (0, rows)]
    (folder / "notes/plain.csv").write_text(texts[0])
    (folder / "notes/packed.csv.gz").write_bytes(gzip.compress(texts[1].encode()))
    (folder / "dense.avro").write_bytes(dense_avro(40))
