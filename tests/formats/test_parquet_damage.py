"""Parquet files that are damaged at random. DFLOW_MUTATIONS sets the number of trials, and each is its own seed."""

import os
import random

from binary import Binary, rows_of
from parquet_oracles import EVERY, SCHEMA, WAYS, every_row, pa, pq
from workspace import TIMEOUT_SECONDS

JOB = """
source rows: Row = fromFile("in.parquet", parquet())
sink shown = rows |> print(json())
sink bad = rejected(rows) |> print(json())
"""
PIECES = [b"\xff\xff\xff\xff\x07", b"\xfe\xff\xff\xff\xff\xff\xff\xff\x7f", b"\xfe\xff\x7f", b"\0", b"\x01", b"\x80"]


def sound_file(table, options):
    file = pa.BufferOutputStream()
    pq.write_table(table, file, write_statistics=False, **options)
    return file.getvalue().to_pybytes()


def damaged(sound, chance):
    """Most trials spare the footer, or few would get past it."""
    contents = bytearray(sound)
    footer = len(sound) - 8 - int.from_bytes(sound[-8:-4], "little")
    start, end = (footer, len(sound)) if chance.random() < 0.3 else (4, footer)
    for _ in range(chance.randint(1, 4)):
        at, piece = chance.randrange(start, end), chance.choice(PIECES)
        if chance.random() < 0.4:
            contents[at : at + len(piece)] = piece
        else:
            contents[at] ^= 1 << chance.randrange(8)
    return bytes(contents)


class Damage(Binary):
    def test_it_is_named_or_gives_as_many_rows(self):
        self.build(EVERY + JOB)
        self.environment["ASAN_OPTIONS"] += ":max_allocation_size_mb=64"
        table = pa.Table.from_pylist(every_row(12), SCHEMA)
        files = [sound_file(table, options) for options in WAYS.values()]
        trials, refused = int(os.environ.get("DFLOW_MUTATIONS", "120")), 0
        for seed in range(trials):
            self.put("in.parquet", damaged(files[seed % len(files)], random.Random(seed)))
            job = self.start("./job", "--quiet", DFLOW_CHUNK_BYTES="64" if seed % 3 == 0 else "")
            with job:
                output, errors = job.communicate(timeout=TIMEOUT_SECONDS)
            self.assertIn(job.returncode, (0, 1), f"seed {seed}: {errors.decode()}")
            if job.returncode:
                self.assertIn("error: in.parquet", errors.decode(), f"seed {seed}")
                refused += 1
            else:
                self.assertEqual(len(rows_of(output.decode())), len(table), f"seed {seed}")
        self.assertGreater(refused, trials / 10)
        self.assertLess(refused, trials)
