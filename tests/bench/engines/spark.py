import math
import re
from dataclasses import dataclass

from engines.engine import Engine, emitted_sql, fill_in, paths
from lab import installed
from measuring import measure

SETTINGS = [
    "sql.catalogImplementation=in-memory",
    "ui.enabled=false",
    "driver.host=127.0.0.1",
    "driver.bindAddress=127.0.0.1",
]


@dataclass(frozen=True)
class Spark(Engine):
    """Its time is that of its statements. It does not say how much CPU they took."""

    label: str = "Spark"
    is_emitted: bool = False
    kind = "spark"

    def prepare(self, workload, lab):
        if self.is_emitted:
            script = emitted_sql("spark", workload, lab)
        else:
            script = fill_in(workload.file(".spark.sql"), paths(workload, lab.file))
        settings = [*SETTINGS, f"master=local[{lab.threads}]", f"sql.shuffle.partitions={lab.threads}"]
        flags = [word for setting in settings for word in ("--conf", f"spark.{setting}")]
        command = [installed("spark") / "bin/spark-sql", *flags, "-f", "job.sql"]

        def run(folder):
            (folder / "job.sql").write_text(script)
            cost = measure(command, folder)
            times = re.findall(r"^Time taken: ([\d.]+)", (folder / "stderr").read_text(), re.MULTILINE)
            return cost._replace(seconds=sum(map(float, times)), cpu_seconds=math.nan)

        return run
