"""examples/kafka_clicks, by its one command."""

from background import rows_of
from broker import HERE, WithBroker
from workspace import DFLOW


class Example(WithBroker):
    def test_it_counts_three_minutes(self):
        rows = rows_of(self.finish(self.start(HERE.parents[2] / "examples/kafka_clicks/run", DFLOW=DFLOW)))
        self.assertCountEqual(
            [(row["campaign"], row["window_start"], row["clicks"]) for row in rows],
            [
                (name, f"2026-01-01T00:0{minute}:00Z", count)
                for minute in range(3)
                for name, count in (("spring", 2000), ("autumn", 4000))
            ],
        )
