"""Checks that random pipelines give the same rows natively and on an SQL engine.

They are those of tests/model without what SQL refuses, and without `lag`, which it ignores. Several go into one file,
so that they share a build and a start of the engine.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "model"))

import generate
import operators
from graph import Graph, Unfit
from rows import MINUTE
from sources import add_source

STEPS = {step: weight for step, weight in generate.STEPS.items() if step.__module__ != operators.__name__}


def draw_graph(seed):
    draw = random.Random(seed)
    graph = Graph(draw, tick=draw.choice([1, 1, 1000, 1_000_000, 10 * MINUTE]))
    for _ in range(draw.randint(1, 3)):
        add_source(graph)
    for _ in range(draw.randint(2, 7)):
        before = len(graph.streams)
        while len(graph.streams) == before:
            try:
                draw.choices(list(STEPS), list(STEPS.values()))[0](graph)
            except Unfit:
                del graph.streams[before:]
    for source in graph.sources:
        source.stream.lag = None
    return graph


def write_pipeline(seed, folder):
    """Writes its input, and gives its declarations, with the seed in each name."""
    graph = draw_graph(seed)
    shown = generate.choose_shown(graph)
    generate.make_input(graph, shown, graph.draw.choice([12, 60, 150])).write(folder / str(seed))
    lines = [str(source).replace('("', f'("{seed}/') for source in graph.sources]
    for stream in graph.streams:
        refused = "lag" if "sOfJoin" in stream.text else "lag|ttl"
        lines.append(f"let {stream} = " + re.sub(f", ({refused}): [0-9]+us", "", stream.text))
    lines += [f"sink out_{stream} = {stream} |> print()" for stream in shown]
    return re.sub(r"(?<![/\w])((?:out_)?s\d+|in\d+)\b", rf"\1_seed{seed}", "\n".join(lines)) + "\n"


def check(seeds, options, folder):
    """Gives the number of rows compared, or None after a failure."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "job.dflow").write_text("\n".join([generate.PRELUDE, *(write_pipeline(seed, folder) for seed in seeds)]))
    command = [options.dflow, "verify", "job.dflow", "--engines", f"native,{options.engine}", "--allow", "unused"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    counts, _, report = done.stdout.partition("\n\n")
    if done.returncode == 0:
        return sum(int(line.split()[1]) for line in counts.splitlines() if line.startswith("out_"))
    print(f"seeds {seeds[0]} to {seeds[-1]}:\n{report[:3000]}{done.stderr[-3000:]}", flush=True)
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dflow", type=os.path.abspath)
    parser.add_argument("engine", choices=["duckdb", "spark"])
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--pipelines", type=int, default=10)
    parser.add_argument("--together", type=int, default=10, help="how many go into one file")
    parser.add_argument("--keep", type=Path, help="leave the pipelines and their inputs in this folder")
    options = parser.parse_args()

    seeds = range(options.first, options.first + options.pipelines)
    results = []
    for start in range(0, len(seeds), options.together):
        batch = seeds[start : start + options.together]
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(DFLOW_CACHE=scratch, DFLOW_CFLAGS="-O0")
            results.append(check(batch, options, (options.keep or Path(scratch)) / f"from{batch[0]}"))
    rows = sum(filter(None, results))
    print(f"{len(seeds)} pipelines, {rows} rows, {results.count(None)} of {len(results)} files failed")
    return int(None in results or not rows)


if __name__ == "__main__":
    sys.exit(main())
