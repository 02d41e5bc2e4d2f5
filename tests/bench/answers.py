"""Whether two runs gave the same rows, in any order and however each spells a number or a time.

There may be millions, so DuckDB reads them as typed values and boils them down to a digest."""

import csv
import json
import math
import re
import subprocess
import sys
from typing import NamedTuple

from lab import installed

SPELLINGS = {"BIGINT": r"-?\d+", "DOUBLE": r"-?\d+\.\d+", "TIMESTAMP": r'"?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:.*'}


class Answer(NamedTuple):
    rows: int
    fields: list  # The names in its JSON. A reader would pass over those that the other side lacks.
    digest: str
    floats: list  # Those that may differ in their last digits, in an order that the rest of their rows decides.

    def agrees_with(self, other):
        pairs = zip(self.floats, other.floats)
        return self[:3] == other[:3] and all(is_close(ours, theirs) for ours, theirs in pairs)


def is_close(one, other):
    return one == other or (None not in (one, other) and math.isclose(one, other, rel_tol=1e-9))


def parts_in(folder):
    return sorted(part for part in folder.rglob("part-*") if part.is_file() and part.stat().st_size)


def type_of(text):
    return next((name for name, spelling in SPELLINGS.items() if re.fullmatch(spelling, text)), "VARCHAR")


def columns_of(workload, folder):
    """The name and type of each column, going by the first row."""
    parts = parts_in(folder)
    if not parts:
        sys.exit(f"error: {workload.name} gave no rows")
    if workload.writes == "parquet":
        return {}
    with parts[0].open(encoding="utf-8") as file:
        if workload.writes == "csv":
            return {f"column{number}": type_of(cell) for number, cell in enumerate(next(csv.reader(file)))}
        row = json.loads(file.readline())
    return {name: type_of(json.dumps(value)) for name, value in row.items()}


def typed_rows(workload, files, columns):
    """A whole number is taken as a float too, since reading it as an integer would round another side's 12.4 to 12."""
    if workload.writes == "parquet":
        return f"read_parquet({files})"
    wholes = [name for name, kind in columns.items() if kind == "BIGINT"]
    as_read = {**columns, **dict.fromkeys(wholes, "VARCHAR")}
    reader = {
        "csv": f"read_csv({files}, header = false, auto_detect = false, columns = {as_read})",
        "json": f"read_json({files}, format = 'newline_delimited', columns = {as_read})",
    }[workload.writes]
    floats = "".join(f', "{name}"::DOUBLE AS "{name} as a float"' for name in wholes)
    values = ", ".join(f'"{name}"::{kind} AS "{name}"' for name, kind in columns.items())
    return f"(SELECT {values}{floats} FROM {reader})"


def answer_in(folder, workload, columns):
    files = [str(part.relative_to(folder)) for part in parts_in(folder)]
    if not files:
        return Answer(0, [], "", [])
    inexact = [name for name, kind in columns.items() if kind == "DOUBLE" and workload.is_approximate]
    exact = f"* EXCLUDE ({', '.join(inexact)})" if inexact else "*"
    floats = f"flatten(list([{', '.join(inexact)}] ORDER BY hashed))" if inexact else "[]"
    query = f"""SELECT to_json([to_json(count(*)), to_json(sum(hashed)::VARCHAR), to_json({floats})])
      FROM (SELECT hash(row(*COLUMNS({exact}))) AS hashed, * FROM {typed_rows(workload, files, columns)})"""
    command = [installed("duckdb"), "-bail", "-list", "-noheader", "-c", query]
    rows, digest, inexact_values = json.loads(subprocess.check_output(command, cwd=folder))
    fields = sorted(columns_of(workload, folder)) if workload.writes == "json" else []
    return Answer(rows, fields, digest, inexact_values)
