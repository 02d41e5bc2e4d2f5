"""examples/mysql_revenue, by its one command."""

from background import ROOT
from workspace import DFLOW, Workspace


class Example(Workspace):
    def test_the_revenue_follows_both_tables(self):
        shown = self.finish(self.start(ROOT / "examples/mysql_revenue/run", DFLOW=DFLOW))
        self.assertEqual(
            [line.split("\t") for line in shown.splitlines() if "\t" in line],
            [["coffee", "1", "12.00"], ["tea", "3", "17.50"], ["herbs", "1", "5.50"], ["tea", "3", "15.25"]],
        )
