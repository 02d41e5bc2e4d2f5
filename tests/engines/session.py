"""Runs a Python script with an engine at hand: session.py duckdb|spark SCRIPT [ARGUMENT...]

The engine is installed unless its variable is set. Spark takes longer to start than most tests take to run, so one real
`spark-sql` serves the whole script, and the SPARK_HOME that it sees has a client that passes work on to that.
"""

import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VARIABLES = {"duckdb": "DUCKDB", "spark": "SPARK_HOME"}
SETTINGS = [
    "spark.master=local[2]",
    "spark.sql.shuffle.partitions=1",
    "spark.sql.adaptive.enabled=false",
    "spark.ui.enabled=false",
    "spark.driver.host=127.0.0.1",
    "spark.driver.bindAddress=127.0.0.1",
    "spark.driver.memory=2g",
    "spark.sql.catalogImplementation=in-memory",
    "spark.sql.maxPlanStringLength=1024",
]
FLAGS = [
    "--driver-java-options=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m",
    *(word for setting in SETTINGS for word in ("--conf", setting)),
]
CLIENT = """#!{python}
import os, socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect({address!r})
    server.sendall(os.path.abspath(sys.argv[-1]).encode() + b"\\n")
    said = server.makefile("rb").read()
has_failed = b"SQLSTATE" in said or b"Exception" in said or b"StackOverflowError" in said
(sys.stderr if has_failed else sys.stdout).buffer.write(said)
sys.exit(has_failed)
"""


def install(engine):
    if not os.environ.get(VARIABLES[engine]):
        setting = subprocess.run([ROOT / "scripts/engines", engine], stdout=subprocess.PIPE, text=True, check=True)
        os.environ[VARIABLES[engine]] = setting.stdout.strip().partition("=")[2]
    return os.environ[VARIABLES[engine]]


def run_script(spark, path):
    """What Spark says of it. Its views are dropped afterwards."""
    views = re.findall(r"^(?:CREATE TEMPORARY VIEW|CACHE TABLE) (\S+)", Path(path).read_text(), re.MULTILINE)
    tidying = "".join(f"DROP VIEW IF EXISTS {view};\n" for view in views)
    spark.stdin.write(f"source {path};\nCLEAR CACHE;\n{tidying}SET spark.test.end = reached;\n".encode())
    spark.stdin.flush()
    said = b""
    for line in spark.stdout:
        if b"spark.test.end\treached" in line:
            return said
        if not re.match(rb"\s+at |Time taken|spark-sql|spark\.sql\.\S+\t|\S+ \S+ WARN (?!TaskSetManager)", line):
            said += line
    return said + b"Exception: Spark has ended\n"


def serve(listener, spark):
    while True:
        client, _ = listener.accept()
        with client:
            client.sendall(run_script(spark, client.makefile().readline().strip()))


def run_with_spark(command, folder):
    shell = [Path(install("spark")) / "bin/spark-sql", "-S", *FLAGS]
    client = folder / "bin/spark-sql"
    client.parent.mkdir()
    client.write_text(CLIENT.format(python=sys.executable, address=str(folder / "socket")))
    client.chmod(0o755)
    with (
        socket.socket(socket.AF_UNIX) as listener,
        subprocess.Popen(
            shell, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as spark,
    ):
        listener.bind(str(folder / "socket"))
        listener.listen()
        threading.Thread(target=serve, args=(listener, spark), daemon=True).start()
        try:
            return subprocess.run(command, env={**os.environ, "SPARK_HOME": str(folder)}, check=False).returncode
        finally:
            spark.kill()


def main():
    engine, *script = sys.argv[1:]
    command = [sys.executable, "-B", *script]
    install(engine)
    if engine != "spark":
        return subprocess.run(command, check=False).returncode
    with tempfile.TemporaryDirectory() as folder:
        return run_with_spark(command, Path(folder))


if __name__ == "__main__":
    sys.exit(main())
