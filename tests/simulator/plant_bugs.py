"""Shows that the simulator finds faults: plants each of these in a copy of one runtime file, linked in its place."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUGS = {
    "barriers are not aligned": (
        "engine/gate.c",
        "return !gate->only_counts || message->ends;",
        "return message->ends;",
    ),
    "a split's watermark is not saved": (
        "engine/sources/positions.c",
        "{split->clocks[i].watermark, ",
        "{DF_START_OF_TIME, ",
    ),
    "sinks commit before the manifest": (
        "engine/recovery/store.c",
        "    return !recovery->storage || write_checkpoint(",
        "    for (size_t i = 0; i < capture->task_count; i++) df_task_commit((df_task *)&tasks[i], capture->number);\n"
        "    return !recovery->storage || write_checkpoint(",
    ),
    "a restore does not commit again": (
        "connectors/directory/to_directory.c",
        "if (sink->is_restored && !commit_again(sink, status))",
        "if (false && !commit_again(sink, status))",
    ),
    "partial aggregates are not flushed at a barrier": (
        "engine/task.c",
        "return task->calls->flush ?",
        "return task->calls->flush && !markers.barrier ?",
    ),
    "batches in flight are not stored": (
        "engine/in_flight.c",
        "put_message(record, index, message);",
        "if (message->chunk != DF_NO_CHUNK) put_message(record, index, message);",
    ),
    "a commit covers only its own checkpoint": (
        "connectors/directory/parts.c",
        "while (done < count && sealed[done]->sealed_by <= checkpoint &&",
        "while (done < count && sealed[done]->sealed_by < checkpoint) free_part(sealed[done++]);\n"
        "while (done < count && sealed[done]->sealed_by <= checkpoint &&",
    ),
}


def plant(path, right, wrong, folder):
    text = (ROOT / "runtime" / path).read_text()
    assert text.count(right) == 1, f"{path} no longer has {right}"
    (folder / "bug.c").write_text(text.replace(right, wrong))
    includes = [f"-I{ROOT}", f"-I{ROOT}/runtime/include"]
    subprocess.run(["cc", "-O1", "-D_GNU_SOURCE", *includes, "-c", "bug.c"], cwd=folder, check=True)
    return folder / "bug.o"


def first_failure(dflow, bug):
    for pipeline in ("1", "2", "3", "split_ahead", "diamond"):
        command = [sys.executable, "-B", Path(__file__).with_name("simulate.py"), dflow, pipeline]
        environment = {**os.environ, "CC": f"cc {bug}"}
        report = subprocess.run(command, env=environment, capture_output=True, text=True, check=False).stdout
        assert "failed" not in report or ", seed " in report, report
        if ", seed " in report:
            return " ".join(report.split("\n")[:2])
    return None


def main():
    missed = 0
    for name, change in BUGS.items():
        with tempfile.TemporaryDirectory() as scratch:
            failure = first_failure(str(Path(sys.argv[1]).resolve()), plant(*change, Path(scratch)))
        print(f"{name}: {failure or 'NOT FOUND'}", flush=True)
        missed += not failure
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
