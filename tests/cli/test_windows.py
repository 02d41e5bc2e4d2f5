"""Compiled windows over several out-of-order files, against a model that takes one row at a time."""

import gzip
import json
import random
from collections import defaultdict

from workspace import Workspace

PIPELINE = """
param size: duration
param every: duration
param offset: duration
param lag: duration

source rows: { key: string?, note: string, at: int } = fromFile("in", csv()) |> eventTime(fromMillis(.at), lag: lag)

let windows = rows |> keyBy(.key) |> window(sliding(size, every: every, offset: offset))

sink counted = windows
  |> aggregate({ rows: count(), kinds: countDistinct(.note), least: min(.note), opening: first(.note) })
  |> map({ .key, start: toMillis(.window_start), .rows, .kinds, .least, .opening })
  |> print()

sink stragglers = late(windows) |> print()
"""

NOTES = ["plain", "a, b", 'say "hi"', "two\nlines", "\n\n1,2,3\n", "é" * 40, "x"]


def make_rows(rng):
    keys = [None, *(f"key {n}" * rng.randint(1, 6) for n in range(rng.choice([1, 5, 40])))]
    jitter, start = rng.choice([1, 30, 300]), rng.randint(-500, 500)
    return [
        {"key": rng.choice(keys), "note": rng.choice(NOTES), "at": start + n - rng.randrange(jitter)}
        for n in range(rng.choice([0, 3, 600]))
    ]


def as_csv(rows):
    cells = ((row["key"] or "", row["note"].replace('"', '""'), row["at"]) for row in rows)
    return "key,note,at\n" + "".join(f'{key},"{note}",{at}\n' for key, note, at in cells)


def model(files, size, every, offset, lag):
    groups = defaultdict(list)
    for name, rows in files.items():
        watermark = float("-inf")
        for position, row in enumerate(rows):
            last_start = row["at"] - (row["at"] - offset) % every
            holding = range(last_start, row["at"] - size, -every)
            still_open = [start for start in holding if start + size > watermark]
            for start in still_open:
                groups[row["key"], start].append((row["at"], name, position, row["note"]))
            if holding and not still_open:
                yield row
            watermark = max(watermark, row["at"] - lag)
    for (key, start), members in groups.items():
        notes = [member[-1] for member in sorted(members)]
        figures = {"rows": len(notes), "kinds": len(set(notes)), "least": min(notes), "opening": notes[0]}
        yield {"key": key, "start": start, **figures}


class Windows(Workspace):
    def check_seed(self, seed):
        rng = random.Random(seed)
        files = {f"{n}.csv": make_rows(rng) for n in range(3)}
        for name, rows in files.items():
            text = as_csv(rows).encode()
            self.put(f"in/{name}", gzip.compress(text) if rng.random() < 0.3 else text)
        every = rng.randint(5, 60)
        size = rng.choice([every, every * 4, rng.randint(1, 200)])
        settings = {"size": size, "every": every, "offset": rng.randint(0, 50), "lag": rng.choice([0, 10, 100])}
        params = [f"{name}={value}ms" for name, value in settings.items()]
        chunk_bytes = str(rng.choice([1, 50, 700, 100_000]))
        output = self.finish(self.start("./job", "-p", str(rng.randint(1, 8)), *params, DFLOW_CHUNK_BYTES=chunk_bytes))
        actual = [json.dumps(json.loads(line)) for line in output.splitlines()]
        self.assertEqual(sorted(actual), sorted(map(json.dumps, model(files, **settings))))

    def test_rows_are_the_models_at_any_parallelism_and_chunk_size(self):
        self.put("job.dflow", PIPELINE)
        self.dflow("build", "job.dflow", "-o", "job")
        for seed in range(40):
            with self.subTest(seed=seed):
                self.check_seed(seed)
