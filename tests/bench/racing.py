"""Runs a suite's two engines in turns, checks their rows and prints its table."""

import math
import statistics
import sys
import tempfile
import time
from pathlib import Path

from answers import answer_in, columns_of
from measuring import median_cost, print_heading, print_row

PATIENCE_SECONDS = 15  # An engine whose runs of a workload have taken this long gets no more turns at it.


class Entrant:
    def __init__(self, engine, workload, lab):
        self.engine, self.workload, self.lab = engine, engine.adapt(workload), lab
        self.run = engine.prepare(self.workload, lab)
        self.costs, self.seconds_spent, self.answer = [], 0, None

    def take_turn(self, columns=None):
        """Given `columns`, it keeps its rows as an answer. The first entrant fills those in for the others."""
        with tempfile.TemporaryDirectory(dir=self.lab.folder) as scratch:
            folder, start = Path(scratch), time.perf_counter()
            self.costs.append(self.run(folder))
            self.seconds_spent += time.perf_counter() - start
            if columns is not None:
                columns.update(columns or columns_of(self.workload, folder))
                self.answer = answer_in(folder, self.workload, columns)


def check(one, other):
    if not one.answer.agrees_with(other.answer):
        ours, theirs = (f"the {each.answer.rows:,} rows of {each.engine.label}" for each in (one, other))
        sys.exit(f"error: {one.workload.name}: {ours} differ from {theirs}")


def first_turns(entrants, referee):
    """Takes a turn each, and ends the benchmark unless the rows agree."""
    columns = {}
    for entrant in entrants:
        entrant.take_turn(columns)
        if referee:
            judge = Entrant(referee, entrant.workload, entrant.lab)
            judge.take_turn(columns)
            check(entrant, judge)
    if not referee:
        check(*entrants)


def race(suite, workload, lab, runs):
    """Gives the median cost of the subject, and that of the peer if it ran."""
    engines = [engine for engine in (suite.subject, suite.peer) if engine and engine.can_run(workload)]
    entrants = [Entrant(engine, workload, lab) for engine in engines]
    if len(entrants) == 2 and workload.is_repeatable:
        first_turns(entrants, suite.referee)
    for _ in range(runs):
        for entrant in entrants:
            if len(entrant.costs) < runs and entrant.seconds_spent < PATIENCE_SECONDS:
                entrant.take_turn()
    return [median_cost(entrant.costs) for entrant in entrants]


def figure(number, form):
    return "" if math.isnan(number) else form.format(number)


def cost_cells(cost):
    return map(figure, cost, ("{:.2f} s", "{:.2f} s", "{:.0f} MB"))


def ratio_cells(ratios):
    return [figure(ratio, "{:.1f}" if ratio >= 10 else "{:.2f}") for ratio in ratios]


def run_suite(suite, lab, runs):
    """A ratio is the peer's figure over the subject's, so more is better. Means are of the rows that were compared."""
    headings = [cell for each in (suite.subject, suite.peer) if each for cell in (each.label, "CPU", "Memory")]
    headings += ["Times as fast", "CPU ratio", "Memory ratio"] * bool(suite.peer)
    print(f"\n## {suite.title}\n")
    print_heading("Workload", *headings)
    compared = []
    for workload in suite.workloads:
        costs = race(suite, workload, lab, runs)
        name, cells = workload.name, [cell for cost in costs for cell in cost_cells(cost)]
        if len(costs) == 2:
            ratios = [theirs / ours if ours and theirs else math.nan for ours, theirs in zip(*costs)]
            cells += ratio_cells(ratios)
            if workload.is_repeatable:
                compared.append(ratios)
            else:
                name += ", rows not compared"
        print_row(name, *cells, *[""] * (len(headings) - len(cells)))
    if len(compared) > 1:
        print_row("Geometric mean", *[""] * 6, *ratio_cells(map(statistics.geometric_mean, zip(*compared))))
