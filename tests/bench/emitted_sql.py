"""Times the SQL that dflow emits beside SQL written by hand, in turns, and checks that their rows agree."""

import argparse
import os
import statistics
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from compare import HERE, INPUTS, make_data, same_row

WORKLOADS = {"duckdb": ["etl", "ysb", "slide", "session", "wordcount"], "spark": ["etl", "ysb"]}
FILES = {**INPUTS, "session": "bids.csv"}


def shell(engine, script):
    if engine == "duckdb":
        settings = "SET threads = 2; SET preserve_insertion_order = false"
        return [os.environ.get("DUCKDB", "duckdb"), "-bail", "-c", settings, "-f", script]
    settings = [
        "master=local[2]",
        "sql.shuffle.partitions=2",
        "sql.catalogImplementation=in-memory",
        "ui.enabled=false",
    ]
    settings += ["driver.host=127.0.0.1", "driver.bindAddress=127.0.0.1"]
    flags = [word for setting in settings for word in ("--conf", f"spark.{setting}")]
    return [Path(os.environ["SPARK_HOME"]) / "bin/spark-sql", *flags, "-f", script]


def measure(engine, folder, environment):
    """Seconds. For Spark they are those of its statements, without the start of its JVM."""
    start = time.perf_counter()
    done = subprocess.run(shell(engine, "job.sql"), cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    statements = [float(line.split()[2]) for line in done.stderr.splitlines() if line.startswith("Time taken:")]
    return sum(statements) or time.perf_counter() - start


def rows_in(folder):
    output = folder / "part-0.csv"
    files = output.glob("part-*") if output.is_dir() else [output]
    return sorted(line for file in files for line in file.read_text().splitlines())


def compare(name, options, scratch):
    emitted, by_hand = scratch / "emitted", scratch / "by_hand"
    emitted.mkdir()
    by_hand.mkdir()
    files = {"INPUT": str(options.data / FILES[name]), "ADS": str(options.data / "ads.csv")}
    params = [f"input={files['INPUT']}", *([f"adsFile={files['ADS']}"] * (name == "ysb"))]
    build = [options.dflow, "build", HERE / f"workloads/{name}.dflow", "--emit", options.engine]
    subprocess.run([*build, "-o", emitted / "job.sql", *params], check=True)
    written = HERE / "workloads" / (f"{name}.sql" if options.engine == "duckdb" else f"{name}.spark.sql")
    (by_hand / "job.sql").write_text(string.Template(written.read_text()).safe_substitute(files))

    environment = {**os.environ, **files}
    turns = [[measure(options.engine, each, environment) for each in (emitted, by_hand)] for _ in range(options.runs)]
    ours, theirs = map(statistics.median, zip(*turns))
    our_rows, their_rows = rows_in(emitted), rows_in(by_hand)
    if not (0 < len(our_rows) == len(their_rows) and all(map(same_row, our_rows, their_rows))):
        sys.exit(f"{name}: the {len(our_rows)} rows of the emitted SQL differ from the {len(their_rows)} of the other")
    print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=WORKLOADS)
    parser.add_argument("workloads", nargs="*")
    parser.add_argument("--dflow", type=lambda path: Path(path).resolve(), default="build/bin/dflow")
    parser.add_argument("--data", type=lambda path: Path(path).resolve(), default="build/bench", help="made if absent")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    make_data(options.data, os.environ.get("DUCKDB", "duckdb"))
    print("| Workload | Emitted | By hand | Times as long |\n|---|---|---|---|")
    for name in options.workloads or WORKLOADS[options.engine]:
        with tempfile.TemporaryDirectory() as scratch:
            compare(name, options, Path(scratch))


if __name__ == "__main__":
    main()
