from dataclasses import dataclass

from measuring import HERE


@dataclass(frozen=True)
class Workload:
    name: str
    stem: str  # Of its files: STEM.dflow, STEM.sql for DuckDB, STEM.flink.sql and STEM.spark.sql.
    inputs: dict  # The data for each of its params, which SQL writes as ${param}.
    writes: str = "csv"
    is_approximate: bool = False  # It sums floats, so their last digits depend on the order.
    is_repeatable: bool = True  # Its rows do not depend on the clock.
    heap_gigabytes: int = 2  # Enough for a JVM to hold its state with room to spare.

    def file(self, suffix):
        return HERE / f"{self.stem}{suffix}"
