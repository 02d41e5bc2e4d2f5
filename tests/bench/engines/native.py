import subprocess
from dataclasses import dataclass, replace
from typing import Optional

from engines.engine import ROCKSDB_MEGABYTES, Engine, as_arguments, paths
from measuring import measure


@dataclass(frozen=True)
class Native(Engine):
    """A job that dflow has built."""

    label: str = "dflow"
    on_rocksdb: bool = False
    threads: Optional[int] = None
    inputs: Optional[dict] = None  # In place of the workload's own.
    kind = "dflow"

    def adapt(self, workload):
        return replace(workload, inputs=self.inputs or workload.inputs)

    def prepare(self, workload, lab):
        job = lab.program(workload.name)
        subprocess.run([lab.dflow, "build", workload.file(".dflow"), "-o", job], check=True)
        command = [job, "--quiet", f"--parallelism={self.threads or lab.threads}"]
        command += as_arguments(paths(workload, lab.file))
        if self.on_rocksdb:
            command += ["--state=rocksdb", f"--state-memory={ROCKSDB_MEGABYTES}", "--state-directory=."]

        def run(folder):
            cost = measure(command, folder)
            (folder / "stdout").rename(folder / "part-printed")
            return cost

        return run
