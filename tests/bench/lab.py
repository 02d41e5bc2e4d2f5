"""The place where a comparison is made: its programs, its peers and its data, each got when first asked for."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from measuring import HERE, ROOT

# The rows of each file that the generator makes. Nexmark's three count the events of all of them.
GENERATED = {
    "orders.csv": 10_000_000,
    "adevents.jsonl": 5_000_000,
    "bids.csv": 10_000_000,
    "text.txt": 2_000_000,
    "payments.csv": 20_000_000,
    "even.csv": 20_000_000,
    "skewed.csv": 20_000_000,
    "person.jsonl": 10_000_000,
    "auction.jsonl": 10_000_000,
    "bid.jsonl": 10_000_000,
}
# These are read whole before the stream, so they are neither scaled nor shared out.
LOOKUP_TABLES = {"ads.csv": 1_000, "side.csv": 10_000}

# The orders again, as other programs would have saved them: DuckDB's query and options for each file.
RESHAPED = """FROM (
  SELECT id, ts, category, price::DECIMAL(12, 2) AS price, CASE WHEN qty > 6 THEN qty END AS discount,
    'customer-' || md5(user_id::VARCHAR) || '@example.com' AS customer
  FROM read_csv('orders.csv', types = {ts: 'TIMESTAMP'}) LIMIT 5000000)"""
DERIVED = {
    "quoted.csv": (
        "SELECT id, strftime(ts, '%d/%m/%Y %H:%M:%S') AS placed, customer, category || ', boxed' AS item, discount "
        + RESHAPED,
        r"FORMAT csv, FORCE_QUOTE *, NEW_LINE '\r\n'",
    ),
    "nested.jsonl": (
        "SELECT id, strftime(ts, '%Y-%m-%dT%H:%M:%S.%gZ') AS placed, customer, "
        "{category: category, price: price} AS item, discount " + RESHAPED,
        "FORMAT json",
    ),
    "snappy.parquet": ("FROM 'orders.csv'", "FORMAT parquet, COMPRESSION snappy"),
    "large-groups.parquet": ("FROM 'orders.csv'", "FORMAT parquet, COMPRESSION snappy, ROW_GROUP_SIZE 1048576"),
    "zstd.parquet": ("FROM 'orders.csv'", "FORMAT parquet, COMPRESSION zstd, PARQUET_VERSION v2"),
}
PEER_VARIABLES = {"duckdb": "DUCKDB", "flink": "FLINK_LIB", "spark": "SPARK_HOME"}


@cache
def installed(peer):
    """Where its variable says that it is, or else where scripts/engines puts it."""
    if place := os.environ.get(PEER_VARIABLES[peer]):
        return Path(shutil.which(place) or place).absolute()
    return Path(subprocess.check_output([ROOT / "scripts/engines", peer], text=True).strip().partition("=")[2])


def made(path, make):
    """The path, which `make` writes first unless it is there. It appears whole or not at all."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f"{path.name}.unfinished")
        make(unfinished)
        unfinished.rename(path)
    return path


def write_to_disk(file):
    """Or else the kernel would do it while something is being timed."""
    file.flush()
    os.fsync(file.fileno())


def deal(source, folder, count):
    """Line by line, so that the parts keep pace with each other in event time."""
    folder.mkdir(exist_ok=True)
    parts = [(folder / f"part-{number}").open("wb") for number in range(count)]
    with source.open("rb") as file:
        header = file.readline() if source.suffix == ".csv" else b""
        for part in parts:
            part.write(header)
        while lines := file.readlines(1 << 24):
            for number, part in enumerate(parts):
                part.writelines(lines[number::count])
    for part in parts:
        write_to_disk(part)
        part.close()


@dataclass(frozen=True)
class Lab:
    dflow: Path
    folder: Path
    scale: float = 1
    threads: int = 2

    def program(self, name):
        """Where to build a program. It is left there, for whoever wants to profile it."""
        (self.folder / "programs").mkdir(parents=True, exist_ok=True)
        return self.folder / "programs" / name

    def file(self, name):
        make = self.derive if name in DERIVED else self.generate
        return made(self.data / name, lambda path: make(name, path))

    def shared_out(self, name):
        """A folder with a part of the file for each thread."""
        if name in LOOKUP_TABLES:
            return self.file(name)
        return made(self.data / f"in-{self.threads}" / name, lambda path: deal(self.file(name), path, self.threads))

    @property
    def data(self):
        return self.folder if self.scale == 1 else self.folder / f"scale-{self.scale:g}"

    def generate(self, name, path):
        generator = self.program("generate")
        subprocess.run(["cc", "-O2", "-o", generator, *HERE.glob("generate/*.c")], check=True)
        rows = LOOKUP_TABLES.get(name) or round(GENERATED[name] * self.scale)
        with path.open("wb") as file:
            subprocess.run([generator, Path(name).stem, str(rows)], stdout=file, check=True)
            write_to_disk(file)

    def derive(self, name, path):
        query, options = DERIVED[name]
        command = [installed("duckdb"), "-bail", "-c", f"COPY ({query}) TO '{path.name}' ({options})"]
        subprocess.run(command, cwd=self.file("orders.csv").parent, check=True)
        with path.open("ab") as file:
            write_to_disk(file)
