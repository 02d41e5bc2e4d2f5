"""What it costs to refuse input that is past a limit. Exits 1 if any takes over 5 s of CPU or 500 MB, or is not named.

`checking.py` does the same for the limits on source text."""

import gzip
import importlib
import os
import subprocess
import sys
from pathlib import Path

from measuring import build, measure, print_heading, print_row, run_trials

MOST_CPU_SECONDS = 5
MOST_MEGABYTES = 500
MIB = 1 << 20

READERS = {"csv": "{ a: string, b: int }", "json": "{ a: json }", "lines": "string"}
# Each input is a start, and then a filling that goes on far past the limit.
ENDLESS = {
    "a CSV header": ("csv", b"", b"a", "16 MiB"),
    "blank lines before a header": ("csv", b"", b"\n", "16 MiB"),
    "a CSV cell": ("csv", b"a,b\n", b"x", "16 MiB"),
    "cells in a CSV record": ("csv", b"a,b\n", b"x,", "16 MiB"),
    "a quote that is not closed": ("csv", b'a,b\n"', b"x,1\n", "16 MiB"),
    "a JSON line": ("json", b'{"a":[', b"1,", "16 MiB"),
    "an item of a JSON array": ("json", b'[{"a":[', b"1,", "16 MiB"),
    "an indented JSON object": ("json", b'{\n "a": [\n', b" 1,\n", "16 MiB"),
    "spaces in JSON": ("json", b'{"a":1}\n', b" ", "16 MiB"),
    "JSON nesting": ("json", b'[{"a":', b"[", "256 levels"),
    "a line": ("lines", b"", b"x", "16 MiB"),
}
missed = []


def refuse(name, command, folder, words, status=1):
    cost = measure(command, folder, status=status)
    said = (folder / "stderr").read_text(errors="replace")
    verdict = "" if words in said else f"MISSED: {said[:200]!r}"
    if cost.cpu_seconds > MOST_CPU_SECONDS or cost.megabytes > MOST_MEGABYTES:
        verdict = "MISSED"
    missed.extend([name] if verdict else [])
    print_row(name, f"{cost.cpu_seconds:.2f} s", f"{cost.megabytes:.0f} MB", verdict)


def build_readers(options, folder):
    for form, row in READERS.items():
        source = f"param input: string\nsource rows: {row} = fromFile(input, {form}())\n"
        build(options.dflow, f"{source}sink out = rows |> discard()\n", folder)
        (folder / "job").rename(folder / form)


def zstd(data):
    return subprocess.check_output(["zstd", "--quiet", "--stdout"], input=data)


def records(options, folder):
    """Compressed, each input is 4 GiB."""
    print_heading("Past the limit", "CPU", "Memory", "")
    build_readers(options, folder)
    for name, (form, start, filling, words) in ENDLESS.items():
        block = filling * (MIB // len(filling))
        (folder / "plain").write_bytes(start + block * 40)
        for kind, pack in ("gzip", gzip.compress), ("zstd", zstd):
            (folder / kind).write_bytes(pack(start) + pack(block) * 4096)
        for kind in "plain", "gzip", "zstd":
            refuse(f"{name}, {kind}", [f"./{form}", f"input={kind}"], folder, words)
        refuse(f"{name}, piped", ["sh", "-c", f"cat plain | ./{form} input=-"], folder, words)
        if filling.strip():
            refuse(f"{name}, inferred", [options.dflow, "infer", "zstd"], folder, words)


def binary_files(options, folder):
    """These need the libraries that the formats' tests do."""
    os.environ.setdefault("DFLOW", str(options.dflow))
    sys.path += [str(Path(__file__).parents[1] / name) for name in ("cli", "formats")]
    expansion = importlib.import_module("test_expansion")
    print_heading("Past the limit", "CPU", "Memory", "")
    build(options.dflow, expansion.JOB, folder)
    for name, files, words in expansion.refused_inputs():
        for path, data in files.items():
            (folder / path).write_bytes(data)
        refuse(name, ["./job"], folder, words)


def counts(options, folder):
    print_heading("Past the limit", "CPU", "Memory", "")
    build_readers(options, folder)
    (folder / "wide").write_bytes(gzip.compress(b"a,b" + b",c" * 8_000_000 + b"\n"))
    refuse("columns", ["./csv", "input=wide"], folder, "limit of 262144 columns")
    refuse("columns, inferred", [options.dflow, "infer", "wide"], folder, "limit of 5000")
    # Links make a thousand million paths of a thousand files.
    for level in "012":
        (folder / level).mkdir()
    for n in range(1000):
        (folder / f"0/{n}").symlink_to("../1")
        (folder / f"1/{n}").symlink_to("../2")
        (folder / f"2/{n}").touch()
    refuse("files", ["./lines", "input=0"], folder, "limit of 1048576 files")


def arguments(options, folder):
    """Each comes from a param, so it is the job that refuses."""
    print_heading("Past the limit", "CPU", "Memory", "")
    text = """param size: duration = 1s
        param pattern: string = "a"
        param items: int = 1
        param name: string = "a"
        source numbers: int = fromSequence(count: 1) |> eventTime(fromMillis(it))
        sink windows = numbers |> window(sliding(size, every: 1s)) |> aggregate({ n: count() }) |> discard()
        sink matched = numbers |> filter(matches("${it}", pattern)) |> discard()
        sink ranges = numbers |> flatMap(range(it, items)) |> discard()
        sink parts = numbers |> map({ n: it }) |> toDirectory("out", csv(), partitionBy: { folder: "${name}${.n}" })
    """
    build(options.dflow, text, folder)
    for name, argument, words, status in [
        ("windows for a row", "size=1000000d", "10,000 windows", 2),
        ("size of a window", "size=14000000d", "13_000_000d", 2),
        ("parallelism", "--parallelism=1000000", "1 to 128", 2),
        ("size of a pattern", "pattern=" + "a" * 100_000, "64 KiB", 2),
        ("groups in a pattern", "pattern=" + "(a)" * 20_000, "1000 groups", 2),
        ("nesting in a pattern", "pattern=" + "(?:" * 20_000, "1000 nested groups", 2),
        ("repeats in a pattern", "pattern=((a{1000}){1000}){1000}", "1000 repeats", 2),
        ("items of a range", "items=1000000000000", "100000000 items", 1),
        ("name of a partition", "name=" + "a" * 100_000, "255 bytes", 1),
    ]:
        refuse(name, ["./job", argument], folder, words, status)


if __name__ == "__main__":
    run_trials(__doc__, records, binary_files, counts, arguments)
    sys.exit(bool(missed))
