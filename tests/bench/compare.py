"""Times each workload on dflow and on DuckDB, in turns, and checks that their rows agree."""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import measure

HERE = Path(__file__).resolve().parent
GENERATED = {
    "orders.csv": ("orders", 10_000_000),
    "adevents.jsonl": ("adevents", 5_000_000),
    "ads.csv": ("ads", 1_000),
    "bids.csv": ("bids", 10_000_000),
    "text.txt": ("text", 2_000_000),
}
INPUTS = {
    "etl": "orders.csv",
    "ysb": "adevents.jsonl",
    "slide": "bids.csv",
    "session": "bids.csv",
    "wordcount": "text.txt",
    "minutes": "orders.csv",
    "distinct": "orders.csv",
    "quoted": "quoted.csv",
    "nested": "nested.jsonl",
}


def make_data(data, duckdb):
    if (data / "complete").exists():
        return
    data.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cc", "-O2", "-o", data / "generate", *HERE.glob("generate/*.c")], check=True)
    for name, (kind, rows) in GENERATED.items():
        with (data / name).open("wb") as file:
            subprocess.run([data / "generate", kind, str(rows)], stdout=file, check=True)
    subprocess.run([duckdb, "-bail", "-f", HERE / "derive.sql"], cwd=data, check=True)
    os.sync()
    (data / "complete").touch()


def time_and_memory(command, folder, environment=None):
    (folder / "part-0.csv").unlink(missing_ok=True)
    cost = measure(command, folder, environment)
    return cost.seconds, cost.megabytes


def same_row(ours, theirs):
    """Equal, but for the last digits of a float in the last column."""
    (our_key, _, a), (their_key, _, b) = ours.rpartition(","), theirs.rpartition(",")
    return our_key == their_key and (a == b or ("." in a + b and math.isclose(float(a), float(b), rel_tol=1e-9)))


def compare(name, options, scratch):
    ours, theirs, data = scratch / "dflow", scratch / "duckdb", options.data
    ours.mkdir()
    theirs.mkdir()
    subprocess.run([options.dflow, "build", HERE / "workloads" / f"{name}.dflow", "-o", scratch / "job"], check=True)
    job = [
        scratch / "job",
        "--quiet",
        f"input={data / INPUTS[name]}",
        *([f"adsFile={data / 'ads.csv'}"] * (name == "ysb")),
    ]
    settings = "SET threads = 2; SET preserve_insertion_order = false"
    query = [options.duckdb, "-bail", "-c", settings, "-f", HERE / "workloads" / f"{name}.sql"]
    environment = {**os.environ, "INPUT": str(data / INPUTS[name]), "ADS": str(data / "ads.csv")}
    turns = [
        (
            *time_and_memory([*job, "-p", "1"], ours),
            *time_and_memory([*job, "-p", "2"], ours),
            *time_and_memory(query, theirs, environment),
        )
        for _ in range(options.runs)
    ]
    alone, _, seconds, megabytes, peer_seconds, peer_megabytes = map(statistics.median, zip(*turns))
    our_rows, their_rows = (sorted((folder / "part-0.csv").read_text().splitlines()) for folder in (ours, theirs))
    if not (0 < len(our_rows) == len(their_rows) and all(map(same_row, our_rows, their_rows))):
        sys.exit(f"{name}: dflow's {len(our_rows)} rows differ from DuckDB's {len(their_rows)}")
    print(
        f"| {name} | {seconds:.2f} s, {megabytes:.0f} MB | {peer_seconds:.2f} s, {peer_megabytes:.0f} MB "
        f"| {peer_seconds / seconds:.1f} | {alone / seconds:.2f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(INPUTS), help=", ".join(INPUTS))
    parser.add_argument("--dflow", type=lambda path: Path(path).resolve(), default="build/bin/dflow")
    parser.add_argument("--duckdb", default=os.environ.get("DUCKDB", "duckdb"))
    parser.add_argument("--data", type=lambda path: Path(path).resolve(), default="build/bench", help="made if absent")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    make_data(options.data, options.duckdb)
    print("| Workload | dflow | DuckDB | Times as fast | Two threads over one |\n|---|---|---|---|---|")
    for name in options.workloads:
        with tempfile.TemporaryDirectory(dir=options.data) as scratch:
            compare(name, options, Path(scratch))


if __name__ == "__main__":
    main()
