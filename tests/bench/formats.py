"""Times dflow on the same rows in each format, as ratios to its own time for JSON in the same run."""

import tempfile
from pathlib import Path

from measuring import build, measure, parser_for

PROTO = """syntax = "proto3";
message Row { int64 id = 1; string shop = 2; double ratio = 3; int64 at = 4; optional string note = 5; }"""
ROW = "type Row = { id: int, shop: string, ratio: float, at: timestamp, note: string? }"
WRITE = """
source numbers: int = fromSequence(count: %d)
sink out = numbers
  |> map({ id: it, shop: "shop ${it %% 1000}", ratio: it / 8.0, at: fromMillis(it), note: "fragile" })
  |> toFile("rows", %s)
"""
READ = """
source rows: Row = fromFile("rows", %s)
sink out = rows |> aggregate({ rows: count(), total: sum(.id) }) |> print()
"""
FORMATS = ["json()", "avro()", 'avro(compression: "snappy")', 'avro(compression: "zstd")', 'protobuf("row.proto")']


def least_cpu_seconds(dflow, folder, text):
    build(dflow, text, folder)
    seconds = min(measure(["./job"], folder).cpu_seconds for _ in range(3))
    return seconds, (folder / "stdout").read_bytes()


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "row.proto").write_text(PROTO)
        for form in FORMATS:
            write, _ = least_cpu_seconds(options.dflow, folder, WRITE % (options.rows, form))
            read, output = least_cpu_seconds(options.dflow, folder, ROW + READ % form)
            results.append((write, read, output))
            json_write, json_read, json_output = results[0]
            assert output == json_output, form
            print(
                f"{form:30} CPU: write {write:.2f}s {write / json_write:.2f}x, read {read:.2f}s {read / json_read:.2f}x"
            )


if __name__ == "__main__":
    main()
