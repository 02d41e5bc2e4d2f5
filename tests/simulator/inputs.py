"""The files that the pipelines in traps/ read."""

import gzip
import random


def note_line(draw, number):
    if number % 41 == 0:
        return f"not a number,{number}\n"
    lines = "".join(f"\n{draw.randrange(1000)},looks like a row" for _ in range(draw.randrange(6)))
    return f'{number},"""{lines}"\n'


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
