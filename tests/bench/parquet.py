"""Times the etl workload from Parquet on dflow and on DuckDB, in turns, and checks that their rows agree. It then
times each of them copying the whole file."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import GENERATED, HERE, same_row
from measuring import build, measure

ORDER = """type Order = {
  id: int, ts: timestamp, user_id: int, country: string, category: string, qty: int, price: float, status: string,
}"""
COPY = f"""{ORDER}
param input: string
source orders: Order = fromFile(input, parquet())
sink copy = orders |> toFile("copy.parquet", parquet())
"""
COPY_SQL = "COPY (FROM read_parquet(getenv('INPUT'))) TO 'copy.parquet' (COMPRESSION zstd, COMPRESSION_LEVEL 1)"
# DuckDB's options for each input. The first are its defaults, and the second are like pyarrow's and Spark's.
INPUTS = {
    "Snappy": "COMPRESSION snappy",
    "Snappy, groups of a million rows": "COMPRESSION snappy, ROW_GROUP_SIZE 1048576",
    "zstd, version 2": "COMPRESSION zstd, PARQUET_VERSION v2",
}


def duckdb(options, query):
    return [os.environ.get("DUCKDB", "duckdb"), "-bail", "-c", f"SET threads = {options.threads}; {query}"]


def make_inputs(options):
    paths = {name: options.data / f"orders{number}.parquet" for number, name in enumerate(INPUTS)}
    orders = options.data / "orders.csv"
    options.data.mkdir(parents=True, exist_ok=True)
    if not orders.exists():
        subprocess.run(["cc", "-O2", "-o", options.data / "generate", *HERE.glob("generate/*.c")], check=True)
        with orders.open("wb") as file:
            subprocess.run([options.data / "generate", *map(str, GENERATED["orders.csv"])], stdout=file, check=True)
    for name, path in paths.items():
        if not path.exists():
            query = f"COPY (FROM 'orders.csv') TO '{path.name}' ({INPUTS[name]})"
            subprocess.run(duckdb(options, query), cwd=options.data, check=True)
    return paths


def race(title, options, query, path, ours, theirs):
    turns = [
        (
            measure(["./job", "--quiet", f"-p{options.threads}", f"input={path}"], ours),
            measure(duckdb(options, query), theirs, {**os.environ, "INPUT": str(path)}),
        )
        for _ in range(options.runs)
    ]
    seconds, cpu, memory = (
        [statistics.median(getattr(cost, figure) for cost in costs) for costs in zip(*turns)]
        for figure in ("seconds", "cpu_seconds", "megabytes")
    )
    print(
        f"| {title} | {seconds[0]:.2f} s | {seconds[1]:.2f} s | {seconds[0] / seconds[1]:.2f} | {cpu[0] / cpu[1]:.2f} "
        f"| {memory[0]:.0f} MB, {memory[1]:.0f} MB |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dflow", type=lambda path: Path(path).resolve(), default="build/bin/dflow")
    parser.add_argument("--data", type=lambda path: Path(path).resolve(), default="build/bench", help="made if absent")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    paths = make_inputs(options)
    etl = (HERE / "workloads/etl.sql").read_text()
    etl = re.sub(r"read_csv\(.*}\)", "read_parquet(getenv('INPUT'))", etl, flags=re.DOTALL)
    print("| Workload | dflow | DuckDB | Times as long | Times the CPU | Memory of each |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        folders = Path(one), Path(other)
        build(options.dflow, (HERE / "workloads/etl.dflow").read_text().replace("csv())", "parquet())"), folders[0])
        for name, path in paths.items():
            race(f"etl: {name}", options, etl, path, *folders)
            ours, theirs = (sorted((folder / "part-0.csv").read_text().splitlines()) for folder in folders)
            if not (0 < len(ours) == len(theirs) and all(map(same_row, ours, theirs))):
                sys.exit(f"{name}: dflow's {len(ours)} rows differ from DuckDB's {len(theirs)}")

        build(options.dflow, COPY, folders[0])
        race("Copy to zstd", options, COPY_SQL, paths["Snappy"], *folders)
        digest = "SELECT count(*), sum(hash(id, epoch_us(ts), user_id, country, category, qty, price, status))"
        ours, theirs = (
            subprocess.check_output(duckdb(options, f"{digest} FROM 'copy.parquet'"), cwd=folder) for folder in folders
        )
        if ours != theirs:
            sys.exit("the copies differ")
        sizes = [(folder / "copy.parquet").stat().st_size / 1e6 for folder in folders]
        print(f"\nThe copies take {sizes[0]:.0f} MB and {sizes[1]:.0f} MB.")


if __name__ == "__main__":
    main()
