"""How long `dflow build` takes, C compiler and linker included."""

import tempfile
from pathlib import Path

from checking import named_steps
from measuring import measure, median_cost, print_heading, print_row
from racing import PATIENCE_SECONDS, cost_cells

PIPELINES = {"30 lines": named_steps(26), "1,000 operators": named_steps(1000)}


def time_builds(lab, runs):
    print("\n## Building\n")
    print_heading("Pipeline", "Time", "CPU", "Memory")
    for name, text in PIPELINES.items():
        costs = []
        with tempfile.TemporaryDirectory() as scratch:
            (Path(scratch) / "job.dflow").write_text(text)
            while len(costs) < runs and sum(cost.seconds for cost in costs) < PATIENCE_SECONDS:
                costs.append(measure([lab.dflow, "build", "job.dflow"], Path(scratch)))
        print_row(name, *cost_cells(median_cost(costs)))
