"""What a comparison asks of an engine. A run leaves its rows in its folder, in files named part-*."""

import string
import subprocess

ROCKSDB_MEGABYTES = 1024


class Engine:
    label: str  # The heading of its columns.
    kind: str  # What `--peers` calls it.

    def can_run(self, workload):
        return True

    def adapt(self, workload):
        """The workload as this engine is to run it."""
        return workload

    def prepare(self, workload, lab):
        """Does all that is not timed. Gives a function that makes one run in an empty folder, and gives its Cost."""
        raise NotImplementedError


def paths(workload, find):
    return {param: find(data) for param, data in workload.inputs.items()}


def as_arguments(params):
    return [f"{name}={value}" for name, value in params.items()]


def fill_in(script, params):
    """Each ${param} stands in a string literal."""
    quoted = {name: str(value).replace("'", "''") for name, value in params.items()}
    return string.Template(script.read_text()).safe_substitute(quoted)


def emitted_sql(dialect, workload, lab):
    params = as_arguments(paths(workload, lab.file))
    return subprocess.check_output([lab.dflow, "build", workload.file(".dflow"), "--emit", dialect, *params], text=True)
