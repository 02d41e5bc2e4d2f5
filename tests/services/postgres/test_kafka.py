"""examples/kafka_to_postgres, by its one command."""

from background import ROOT
from workspace import DFLOW, Workspace


class Example(Workspace):
    def test_it_keeps_the_totals(self):
        shown = self.finish(self.start(ROOT / "examples/kafka_to_postgres/run", DFLOW=DFLOW))
        self.assertEqual(
            [[cell.strip() for cell in line.split("|")] for line in shown.splitlines()[2:5]],
            [["east", "3000", "16500.00"], ["north", "3000", "16500.00"], ["south", "3000", "16500.00"]],
        )
