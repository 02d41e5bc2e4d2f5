"""Times each workload on one local Flink, as dflow's stages and as Flink SQL, and checks that their rows agree."""

import argparse
import itertools
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from compare import GENERATED, HERE, INPUTS, same_row

ROOT = HERE.parents[1]
WORKLOADS = ("etl", "ysb", "slide")
ARTIFACTS = [
    f"org.apache.flink:flink-{name}:2.2.0"
    for name in (
        *("clients", "streaming-java", "connector-files", "csv", "json"),
        *("table-api-java-bridge", "table-planner-loader", "table-runtime"),
    )
]


def generate(data, name, scale):
    kind, rows = GENERATED[name]
    return subprocess.Popen([data / "generate", kind, str(round(rows * scale))], stdout=subprocess.PIPE)


def make_input(data, name, scale):
    """Two files, dealt line by line: on Flink a text file has one reader, whoever's it is."""
    folder = data / f"{name}-{scale}"
    if folder.exists():
        return folder
    unfinished = Path(tempfile.mkdtemp(dir=data))
    with generate(data, name, scale) as lines, (unfinished / "a").open("wb") as a, (unfinished / "b").open("wb") as b:
        if name.endswith(".csv"):
            header = next(lines.stdout)
            a.write(header)
            b.write(header)
        for line, file in zip(lines.stdout, itertools.cycle((a, b))):
            file.write(line)
    os.sync()
    return unfinished.rename(folder)


def prepare(data):
    """Gives the folder of Flink's jars."""
    data.mkdir(parents=True, exist_ok=True)
    jars = Path(os.environ.get("FLINK_LIB") or data / "jars")
    if jars == data / "jars":
        subprocess.run([ROOT / "scripts/fetch-jars", jars, *ARTIFACTS], check=True)
    subprocess.run(["cc", "-O2", "-o", data / "generate", *HERE.glob("generate/*.c")], check=True)
    with generate(data, "ads.csv", 1) as ads:
        (data / "ads.csv").write_bytes(ads.stdout.read())
    subprocess.run(["javac", "-proc:none", "-cp", f"{jars}/*", "-d", data, HERE / "flink/RunSql.java"], check=True)
    return jars.resolve()


def measure(command, job_time, environment):
    """The job's seconds as Flink reports them, those of the whole command, and the rows."""
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        done = subprocess.run(
            command, cwd=out, env={**environment, "OUT": out}, capture_output=True, text=True, check=False
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(done.stderr[-3000:])
        rows = sorted(row for part in Path(out).glob("part-*") for row in part.read_text().splitlines())
    return float(re.search(job_time, done.stdout + done.stderr)[1]), seconds, rows


def compare(name, options, jars):
    source, ads = make_input(options.data, INPUTS[name], options.scale), options.data / "ads.csv"
    environment = {**os.environ, "FLINK_LIB": str(jars), "INPUT": str(source), "ADS": str(ads)}
    job = [options.dflow, "run", HERE / f"workloads/{name}.dflow", "--engine", "flink", "-p", "2", f"input={source}"]
    job += [f"adsFile={ads}"] * (name == "ysb")
    query = ["java", "-Xmx2g", "-XX:+UseParallelGC", "-Djava.net.preferIPv4Stack=true"]
    query += [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("lang", "util")]
    query += ["-cp", f"{options.data}:{jars}/*", "RunSql", HERE / f"flink/{name}.sql"]

    measure(job, r"in ([\d.]+) s", environment)  # Builds it.
    turns = []
    for _ in range(options.runs):
        *ours, our_rows = measure(job, r"in ([\d.]+) s", environment)
        *theirs, their_rows = measure(query, r"job=([\d.]+)", environment)
        if not (0 < len(our_rows) == len(their_rows) and all(map(same_row, our_rows, their_rows))):
            sys.exit(f"{name}: dflow's {len(our_rows)} rows differ from Flink SQL's {len(their_rows)}")
        turns.append((*ours, *theirs))
    job, whole, peer_job, peer_whole = map(statistics.median, zip(*turns))
    print(
        f"| {name} | {job:.2f} s | {peer_job:.2f} s | {peer_job / job:.1f} "
        f"| {whole:.1f} s | {peer_whole:.1f} s | {peer_whole / whole:.1f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=WORKLOADS, help=", ".join(WORKLOADS))
    parser.add_argument("--dflow", type=lambda path: Path(path).resolve(), default="build/bin/dflow")
    parser.add_argument("--data", type=lambda path: Path(path).resolve(), default="build/bench/flink")
    parser.add_argument("--scale", type=float, default=1.0, help="of the usual 5 to 10 million rows")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    jars = prepare(options.data)
    print("| Workload | dflow's job | SQL's job | Times as fast | dflow in all | SQL in all | Times as fast |")
    print("|---" * 7 + "|")
    for name in options.workloads:
        compare(name, options, jars)


if __name__ == "__main__":
    main()
