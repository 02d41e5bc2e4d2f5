"""Random pipelines with random inputs, and the rows that each sink must get. All follow from a seed.

case = generate(seed, sink='toDirectory("out/{name}", json())', job='job { checkpoints: "ckpt" }')
case.text                      # The pipeline. It reads its files from the working directory.
case.inputs[0].write(folder)
case.inputs[0].expected        # For each sink, a Counter of rows.
tally(lines)                   # The same, from the lines that all the sinks wrote.
"""

import json
import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import joins
import keyed
import operators
import stateless
from graph import Graph, Unfit
from rows import MINUTE, TooMuch, canonical, limit
from sources import add_source, random_input

PRELUDE = Path(__file__).with_name("prelude.dflow").read_text()
STEPS = {
    stateless.add_map: 2,
    stateless.add_filter: 1,
    stateless.add_flat_map: 2,
    stateless.add_exchange: 1,
    stateless.add_union: 2,
    keyed.add_ordered: 1,
    keyed.add_dedupe: 2,
    keyed.add_running: 4,
    keyed.add_counting: 2,
    keyed.add_window_aggregate: 7,
    keyed.add_aggregate: 4,
    keyed.add_latest: 3,
    joins.add_window_join: 3,
    joins.add_interval_join: 3,
    joins.add_as_of_join: 2,
    joins.add_unbounded_join: 2,
    joins.add_lookup: 2,
    joins.add_lookup_with_ttl: 1,
    operators.add_operator: 4,
    operators.add_ordered_pair: 1,
    operators.add_pair_as_read: 0.5,
    operators.add_one_instance: 0.5,
}


@dataclass
class Input:
    files: dict  # Text by relative path.
    expected: dict

    def write(self, folder):
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)


@dataclass
class Case:
    text: str
    inputs: list


def add_steps(graph, count):
    while count:
        before = len(graph.streams)
        try:
            graph.draw.choices(list(STEPS), list(STEPS.values()))[0](graph)
            count -= 1
        except Unfit:
            del graph.streams[before:]


def choose_shown(graph):
    """Every stream that feeds no other, and a few that do."""
    used = {each for stream in graph.streams for each in stream.inputs}
    return [each for each in graph.streams if each.can_be_shown and (each not in used or graph.chance(0.15))]


def sink_text(stream, sink, as_changes):
    tag = f'sink: "{stream}_out"'
    rows = f"changes() |> map({{ {tag}, .op, .row }})" if as_changes else f"map({{ {tag}, row: it }})"
    return f"sink {stream}_out = {stream} |> {rows} |> {sink.replace('{name}', f'{stream}_out')}"


def make_input(graph, shown, size):
    while True:
        files, read = random_input(graph.draw, graph.sources, graph.tick, size)
        try:
            rows = graph.evaluate(read)
            row_bytes = sum(map(len, files.values())) / (1 + sum(map(len, read.values())))
            limit(row_bytes * max(map(len, rows.values())), 20_000_000)
        except TooMuch:
            size = size * 2 // 3
            continue
        return Input(files, {f"{each}_out": Counter(canonical(row.value) for row in rows[each]) for each in shown})


def generate(seed, sink="print()", job="", sizes=(12, 150, 600, 5000)):
    """`{name}` in `sink` stands for the sink's name. Each size gives an input of up to so many rows a source."""
    draw = random.Random(seed)
    graph = Graph(draw, tick=draw.choice([1, 1, 1000, 1_000_000, 10 * MINUTE]))
    for _ in range(draw.randint(1, 3)):
        add_source(graph)
    add_steps(graph, draw.randint(2, 7))
    shown = choose_shown(graph)

    lines = [job, *map(str, graph.sources), ""]
    lines += [f"let {stream} = {stream.text}" for stream in graph.streams] + [""]
    for stream in shown:
        as_changes = graph.chance(0.5) or sink != "print()"
        lines.append(sink_text(stream, sink, as_changes and stream.traits.is_table))
    return Case("\n".join([PRELUDE, *lines, ""]), [make_input(graph, shown, size) for size in sizes])


def tally(lines):
    """The rows of each sink, with a table's changes applied. A row deleted too often has a count below 0."""
    counts: dict = defaultdict(Counter)
    for line in lines:
        written = json.loads(line)
        counts[written["sink"]][canonical(written["row"])] += -1 if written.get("op") == "delete" else 1
    return counts


def differences(expected, actual):
    """A few lines for each sink that has the wrong rows."""
    lines = []
    for sink, wanted in expected.items():
        found = actual.get(sink, Counter())
        wrong = sorted(row for row in {*wanted, *found} if wanted[row] != found[row])
        if wrong:
            lines.append(f"{sink} differs in {len(wrong)} of {len(wanted)} distinct rows")
            lines += [f"  expected {wanted[row]}, got {found[row]}: {row[:200]}" for row in wrong[:6]]
    return lines
