import platform
import subprocess

from engines.engine import Engine, paths
from measuring import HERE, measure


class Handwritten(Engine):
    """C for one schema and one kind of processor: the best that a compiler could hope to emit."""

    label = "C"
    kind = "c"

    def can_run(self, workload):
        return platform.machine() == "x86_64"

    def prepare(self, workload, lab):
        program = lab.program(f"{workload.name}-by-hand")
        flags = ["-O2", "-march=x86-64-v3", "-mpclmul", "-pthread", f"-DTHREADS={lab.threads}"]
        subprocess.run(["cc", *flags, "-o", program, HERE / f"handwritten/{workload.name}.c"], check=True)
        stream, *tables = paths(workload, lab.file).values()
        return lambda folder: measure([program, stream, "part-0.csv", *tables], folder)
