from dataclasses import dataclass

from engines.engine import Engine, emitted_sql, fill_in, paths
from lab import installed
from measuring import measure


@dataclass(frozen=True)
class DuckDb(Engine):
    label: str = "DuckDB"
    is_emitted: bool = False  # It runs dflow's SQL, not that written by hand.
    kind = "duckdb"

    def prepare(self, workload, lab):
        if self.is_emitted:
            query = emitted_sql("duckdb", workload, lab)
        else:
            query = fill_in(workload.file(".sql"), paths(workload, lab.file))
        settings = f"SET threads = {lab.threads}; SET preserve_insertion_order = false;\n"
        command = [installed("duckdb"), "-bail", "-c", settings + query]
        return lambda folder: measure(command, folder)
