"""Times `toPostgres` beside psql's \\copy, each from the same CSV file into an empty table of the same server. Needs
`scripts/services up postgres`, which is made to sync its commits meanwhile."""

import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from measuring import ROOT, build, measure, parser_for

COLUMNS = "id bigint, customer bigint, country text, status text, price numeric(12, 2), ratio float8, at timestamptz"
MAKE = """source numbers: int = fromSequence(count: %d)
sink out = numbers
  |> map({
    id: it,
    customer: it * 7919 %% 100_003,
    country: "country ${it %% 40}",
    status: if it %% 7 == 0 then "returned" else "paid",
    price: (it %% 99_991) as decimal(0) * 0.01,
    ratio: it %% 1000 / 8.0,
    at: @2026-01-01 + 10ms * it,
  })
  |> toFile("rows.csv", csv())
"""
WRITE = """param dsn: string = env("POSTGRES_DSN")
type Row = { id: int, customer: int, country: string, status: string, price: decimal(2), ratio: float, at: timestamp }
source rows: Row = fromFile("rows.csv", csv())
sink out = rows |> toPostgres(dsn, "bench.rows")
"""
FINGERPRINT = "SELECT count(*), sum(hashtext(rows::text)) FROM bench.rows"


def main():
    parser = parser_for(__doc__, runs=5)
    parser.add_argument("--rows", type=int, default=3_000_000)
    options = parser.parse_args()
    dsn = subprocess.check_output([ROOT / "scripts/services", "env", "postgres"], text=True).strip().partition("=")[2]
    psql = ["psql", "--no-psqlrc", "--quiet", "--tuples-only", "--set=ON_ERROR_STOP=1", dsn]

    def sql(*statements):
        return subprocess.check_output([*psql, *(f"--command={each}" for each in statements)], text=True)

    commands = {
        "\\copy": [*psql, "--command=\\copy bench.rows FROM rows.csv CSV HEADER"],
        "toPostgres": ["./job", "--quiet"],
        "toPostgres, exactly once": ["./job", "--quiet", "--checkpoints", "checkpoints"],
    }
    costs, fingerprints = {name: [] for name in commands}, set()
    sql("CREATE SCHEMA bench", f"CREATE TABLE bench.rows ({COLUMNS})")
    sql("ALTER SYSTEM SET fsync = on", "SELECT pg_reload_conf()")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            build(options.dflow, MAKE % options.rows, folder)
            subprocess.run(["./job", "--quiet"], cwd=folder, check=True)
            build(options.dflow, WRITE, folder)
            for run in range(options.runs):
                for name, command in commands.items():
                    shutil.rmtree(folder / "checkpoints", ignore_errors=True)
                    sql("TRUNCATE bench.rows", "CHECKPOINT")
                    costs[name].append(measure(command, folder, {"POSTGRES_DSN": dsn}))
                    if not run:
                        fingerprints.add(sql(FINGERPRINT))
    finally:
        sql("SET client_min_messages = warning", "DROP SCHEMA bench CASCADE")
        sql("ALTER SYSTEM RESET fsync", "SELECT pg_reload_conf()")
    assert len(fingerprints) == 1, fingerprints
    for name, runs in costs.items():
        rate = options.rows / statistics.median(cost.seconds for cost in runs)
        shares = sorted(peer.seconds / cost.seconds for cost, peer in zip(runs, costs["\\copy"]))
        print(
            f"{name:26} {rate:11,.0f} rows/s, {statistics.median(shares):4.0%} of \\copy "
            f"({shares[0]:.0%} to {shares[-1]:.0%}), {max(cost.megabytes for cost in runs):.0f} MB"
        )


if __name__ == "__main__":
    main()
