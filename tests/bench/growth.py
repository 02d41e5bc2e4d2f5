"""What ten times the rows, keys, columns, files or operators cost in CPU time. It should be about ten times as much.

`scaling.py` does the same for the rows of each kind of window and join."""

import gzip
import json
import random
import signal
import subprocess
import time

from measuring import build, measure, print_heading, print_row, run_trials
from scaling import usage

ROW = "{ n: int, text: string }"


def reading(row, form):
    return f'source rows: {row} = fromFile("input", {form}())\nsink out = rows |> discard()\n'


def cpu(options, folder, command=("./job", "--quiet")):
    return min(measure(command, folder).cpu_seconds for _ in range(options.runs))


def compare(name, size, cost_at):
    small, large = cost_at(size), cost_at(10 * size)
    print_row(name, f"{size:,}", f"{small:.2f} s", f"{large:.2f} s", f"{large / max(small, 0.01):.1f}")


def heading():
    print_heading("Ten times the", "From", "CPU", "Then", "Growth")


def compare_inputs(options, folder, name, size, contents_at, command=("./job", "--quiet")):
    def cost_at(count):
        (folder / "input").write_bytes(contents_at(count))
        return cpu(options, folder, command)

    compare(name, size, cost_at)


def rows(options, folder):
    heading()
    for form, start, line in ("csv", b"n,text\n", b"12345,some text\n"), ("json", b"", b'{"n":12345,"text":"some"}\n'):
        build(options.dflow, reading(ROW, form), folder)
        compare_inputs(options, folder, f"rows of {form}", 500_000, lambda n, a=start, b=line: a + b * n)


def lines(options, folder):
    heading()
    for form, start, line in ("csv", b"n,text\n", b'1,"%s"\n'), ("json", b"", b'{"n":1,"text":"%s"}\n'):

        def contents(size, start=start, line=line):
            return start + line % (b"x" * size) * 20

        build(options.dflow, reading(ROW, form).replace('"input"', '"-"'), folder)
        for way, feed in ("a file", "<input"), ("a pipe", "cat input |"):
            command = ["sh", "-c", f"{feed} ./job --quiet"]
            compare_inputs(options, folder, f"bytes in a line of {form}, from {way}", 1_500_000, contents, command)
        name, command = f"bytes in a line of {form}, in gzip", ["sh", "-c", "<input ./job --quiet"]
        compare_inputs(options, folder, name, 1_500_000, lambda size: gzip.compress(contents(size), 1), command)


def columns(options, folder):
    def names(count):
        return [f"column_{n}" for n in range(count)]

    def table(count, cell="1", row_count=4000):
        return (",".join(names(count)).upper() + "\n" + (",".join([cell] * count) + "\n") * row_count).encode()

    def objects(count, wrap="%s\n"):
        orders = (random.Random(seed).sample(names(count), count) for seed in range(10))
        return "".join(wrap % json.dumps(dict.fromkeys(order, 1)) for order in orders).encode() * 100

    def declared(name, form, kind, contents_at, row="%s"):
        def cost_at(count):
            fields = ", ".join(f"{field}: {kind}" for field in names(count))
            build(options.dflow, reading(row % f"{{ {fields} }}", form), folder)
            (folder / "input").write_bytes(contents_at(count))
            return cpu(options, folder)

        compare(name, 200, cost_at)

    heading()
    declared("columns of csv", "csv", "int", table)
    declared("columns with doubled quotes", "csv", "string", lambda count: table(count, '"a""b"', 1000))
    declared("keys of json, in any order", "json", "int", objects)
    declared("keys of json, in a list", "json", "int", lambda n: objects(n, '{"all":[%s]}\n'), "{ all: list<%s> }")
    command = [options.dflow, "infer", "input"]
    compare_inputs(options, folder, "columns to infer", 500, lambda count: table(count, "03/04/2026", 500), command)


def add_files(folder, count):
    (folder / "input").mkdir(exist_ok=True)
    for path in (folder / "input").iterdir():
        path.unlink()
    for n in range(count):
        (folder / f"input/{n}.csv").write_text(f"n,text\n{n},a\n")


def follow(folder, row_count, *arguments):
    """CPU seconds until it has printed so many rows, and for the next ten seconds."""
    command = ["./job", "--quiet", *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        for _ in range(row_count):
            job.stdout.readline()
        caught_up = usage(job.pid)[0]
        time.sleep(0 if arguments else 10)
        waiting = usage(job.pid)[0] - caught_up
        job.send_signal(signal.SIGTERM)
    return caught_up, waiting


def files(options, folder):
    def listed(count):
        add_files(folder, count)
        return cpu(options, folder)

    def followed(count):
        add_files(folder, count)
        caught_up, waiting = follow(folder, count)
        print(f"  {count:,} quiet files take {waiting / 10:.1%} of a core")
        return caught_up

    def replaced(count):
        checkpoints = "--checkpoints", f"checkpoints{count}"
        add_files(folder, count)
        follow(folder, count, *checkpoints)
        (folder / "input").rename(folder / f"gone{count}")
        add_files(folder, count)
        return follow(folder, count, *checkpoints)[0]

    heading()
    for name, timing in ("files", ""), ("files with a lag", " |> eventTime(fromMillis(.n), lag: 1s)"):
        source = f'source rows: {ROW} = fromFile("input/*.csv", csv(), follow: %s){timing}\n'
        counts = "rows |> window(tumbling(1d)) |> aggregate({ n: count() })" if timing else "rows"
        sinks = f"sink out = rows |> print()\nsink counts = {counts} |> discard()\n"
        build(options.dflow, source % "false" + sinks, folder)
        compare(name, 2000, listed)
        build(options.dflow, source % "true" + sinks, folder)
        compare(f"followed {name}", 1000, followed)
    compare("followed files that a restart finds replaced", 300, replaced)


def keys(options, folder):
    heading()
    start = "param n: int\nsource numbers: int = fromSequence(count: n)\nlet keyed = numbers |> map({ n: it })"
    for name, size, steps in [
        ("keys of an aggregate", 200_000, "keyBy(.n) |> aggregate({ rows: count() }) |> discard()"),
        ("keys of dedupe", 200_000, 'keyBy("key ${.n}") |> dedupe() |> discard()'),
        ("distinct values", 200_000, "aggregate({ n: countDistinct(.n) }) |> discard()"),
        ("rows to sort", 200_000, 'toFile("/dev/null", csv(), orderBy: .n * 7919 % 1000003)'),
        ("partitions", 300, 'toDirectory("out", csv(), partitionBy: { .n })'),
    ]:
        build(options.dflow, f"{start}\nsink out = keyed |> {steps}\n", folder)

        def cost_at(count):
            measure(["rm", "-rf", "out"], folder)
            return measure(["./job", "--quiet", f"n={count}"], folder).cpu_seconds

        compare(name, size, cost_at)


def operators(options, folder):
    heading()
    source = "source numbers: int = fromSequence(count: 50_000)\n"
    for name, text_at in {
        "sinks": lambda count: "".join(f'sink s{n} = numbers |> toFile("out/{n}", json())\n' for n in range(count)),
        "stages": lambda count: "sink out = numbers"
        + " |> map(it + 1) |> keyBy(it) |> dedupe()" * count
        + " |> discard()",
    }.items():
        builds = {}

        def cost_at(count, text_at=text_at, builds=builds):
            (folder / "job.dflow").write_text(source + text_at(count))
            builds[count] = measure([options.dflow, "build", "job.dflow"], folder).cpu_seconds
            return cpu(options, folder)

        compare(name, 10, cost_at)
        compare(f"{name} to build", 10, builds.get)


if __name__ == "__main__":
    run_trials(__doc__, rows, lines, columns, files, keys, operators)
