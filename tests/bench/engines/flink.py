"""Flink, as a cluster within one process that listens on loopback only."""

import math
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache

from engines.engine import ROCKSDB_MEGABYTES, Engine, as_arguments, fill_in, paths
from lab import installed
from measuring import HERE, measure

HOSTS = ["rest.address", "rest.bind-address", "jobmanager.rpc.address", "jobmanager.bind-host"]
HOSTS += ["taskmanager.host", "taskmanager.bind-host"]
SETTINGS = {
    **dict.fromkeys(HOSTS, "127.0.0.1"),
    "rest.bind-port": "0",
    "web.submit.enable": "false",
    "heartbeat.timeout": "10min",
    "pipeline.object-reuse": "true",
    "table.local-time-zone": "UTC",
    "table.optimizer.agg-phase-strategy": "TWO_PHASE",
}
IN_MEMORY = {"state.backend.type": "hashmap", "taskmanager.memory.managed.size": "512m"}
ON_ROCKSDB = {
    "state.backend.type": "rocksdb",
    "state.backend.rocksdb.timer-service.factory": "HEAP",
    "state.backend.rocksdb.use-bloom-filter": "true",
    "taskmanager.memory.managed.size": f"{ROCKSDB_MEGABYTES}m",
}
# Mini-batches spare a query that updates its rows most of its changelog. They only delay the others.
UPDATING = {
    "table.exec.mini-batch.enabled": "true",
    "table.exec.mini-batch.allow-latency": "5s",
    "table.exec.mini-batch.size": "1000000",
    "table.exec.deduplicate.mini-batch.compact-changes-enabled": "true",
    "table.exec.sink.upsert-materialize": "NONE",
}


@cache
def classpath(jars, classes):
    """Compiles RunSql, and what queries use, into the folder `classes`."""
    sources = HERE / "engines/java"
    subprocess.run(["javac", "-proc:none", "-cp", f"{jars}/*", "-d", classes, *sources.glob("*.java")], check=True)
    shutil.copytree(sources / "META-INF", classes / "META-INF", dirs_exist_ok=True)
    return f"{classes}:{jars}/*"


def run_sql_command(classpath, jvm_flags, script, settings):
    java = ["java", *jvm_flags, "-XX:+UseParallelGC", "-Djava.net.preferIPv4Stack=true"]
    java += [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("lang", "util")]
    return [*java, "-cp", classpath, "RunSql", script, *as_arguments({**SETTINGS, **settings})]


def script_for(workload, lab):
    """With the tables.flink.sql of its folder, if there is one, before it."""
    query = workload.file(".flink.sql")
    files = [file for file in (query.with_name("tables.flink.sql"), query) if file.exists()]
    return "\n".join(fill_in(file, paths(workload, lab.shared_out)) for file in files)


@dataclass(frozen=True)
class FlinkSql(Engine):
    """Streaming SQL. Its times start when the job has been planned and the cluster has taken it."""

    label: str = "Flink"
    on_rocksdb: bool = False
    kind = "flink"

    def can_run(self, workload):
        return workload.file(".flink.sql").exists()

    def prepare(self, workload, lab):
        classes = classpath(installed("flink"), lab.program("flink"))
        script = script_for(workload, lab)
        settings = {
            "parallelism.default": lab.threads,
            **(ON_ROCKSDB if self.on_rocksdb else IN_MEMORY),
            **(UPDATING if "'final-rows'" in script else {}),
        }

        def run(folder):
            (folder / "job.sql").write_text(script.replace("${output}", str(folder).replace("'", "''")))
            flags = [f"-Xms{workload.heap_gigabytes}g", f"-Xmx{workload.heap_gigabytes}g", f"-Djava.io.tmpdir={folder}"]
            cost = measure(run_sql_command(classes, flags, "job.sql", settings), folder)
            seconds, cpu_seconds = map(float, (folder / "stdout").read_text().splitlines()[-1].split())
            return cost._replace(seconds=seconds, cpu_seconds=cpu_seconds)

        return run


class FlinkStages(Engine):
    """dflow's stages on Flink. Its time is that which Flink reports for the job, with no figure for CPU."""

    label = "dflow's stages"
    kind = "flink"

    def prepare(self, workload, lab):
        command = [lab.dflow, "run", workload.file(".dflow"), "--engine=flink", f"--parallelism={lab.threads}"]
        command += as_arguments(paths(workload, lab.shared_out))

        def run(folder):
            cost = measure(command, folder, {"FLINK_LIB": str(installed("flink"))})
            seconds = re.search(r"in ([\d.]+) s", (folder / "stderr").read_text())[1]
            return cost._replace(seconds=float(seconds), cpu_seconds=math.nan)

        return run
