"""Every workload, and the tables that they make up."""

import re
from dataclasses import dataclass, replace
from typing import Optional

from engines.duckdb import DuckDb
from engines.engine import Engine
from engines.flink import FlinkSql, FlinkStages
from engines.handwritten import Handwritten
from engines.native import Native
from engines.spark import Spark
from measuring import HERE
from workload import Workload


@dataclass(frozen=True)
class Suite:
    title: str
    subject: Engine
    peer: Engine
    workloads: list
    referee: Optional[Engine] = None  # Gives the right rows, where the subject and the peer read different data.


def reading(data, name, pipeline=None, **traits):
    return Workload(name, f"workloads/{pipeline or name}", {"input": data}, **traits)


def nexmark(number):
    stem = f"nexmark/q{number}"
    inputs = dict(re.findall(r'^param (\w+): string = "(.+)"$', (HERE / f"{stem}.dflow").read_text(), re.MULTILINE))
    heap = {4: 8, 7: 4, 9: 10, 15: 4, 16: 6, 18: 8, 19: 10, 20: 10}.get(number, 2)
    return Workload(f"q{number}", stem, inputs, writes="json", is_repeatable=number != 12, heap_gigabytes=heap)


ETL = reading("orders.csv", "etl", is_approximate=True)
YSB = Workload("ysb", "workloads/ysb", {"input": "adevents.jsonl", "adsFile": "ads.csv"})
THREE = [ETL, YSB, reading("bids.csv", "slide")]
FIVE = [*THREE, reading("bids.csv", "session"), reading("text.txt", "wordcount")]
NINE = [
    *FIVE,
    reading("orders.csv", "minutes"),
    reading("orders.csv", "distinct"),
    reading("quoted.csv", "quoted"),
    reading("nested.jsonl", "nested"),
]
BULK = [reading("payments.csv", "keys"), reading("orders.csv", "tocsv"), reading("orders.csv", "tojson", writes="json")]
SKEWED = [reading("skewed.csv", "totals"), reading("skewed.csv", "balances")]
NEXMARK = [nexmark(number) for number in range(23)]
NEXMARK_WITH_STATE = [NEXMARK[number] for number in (3, 4, 5, 6, 7, 8, 9, 11, 12, 15, 16, 17, 18, 19, 20)]
PARQUET = [
    *(
        replace(ETL, name=f"etl-{kind}", stem="workloads/parquet_etl", inputs={"input": f"{kind}.parquet"})
        for kind in ("snappy", "large-groups", "zstd")
    ),
    reading("snappy.parquet", "copy", "parquet_copy", writes="parquet"),
]

USUAL = {
    "duckdb": Suite("Beside DuckDB", Native(), DuckDb(), NINE),
    "c": Suite("Beside hand-written C", Native(), Handwritten(), THREE),
    "flink": Suite("Beside Flink", Native(), FlinkSql(), FIVE),
    "nexmark": Suite("Nexmark, with state in memory", Native(), FlinkSql(), NEXMARK),
    "nexmark-rocksdb": Suite(
        "Nexmark, with state in RocksDB", Native(on_rocksdb=True), FlinkSql(on_rocksdb=True), NEXMARK_WITH_STATE
    ),
    "bulk": Suite("Many keys and much output", Native(), DuckDb(), BULK),
    "skew": Suite(
        "Half of the rows on one key", Native("Skewed"), Native("Even", inputs={"input": "even.csv"}), SKEWED, DuckDb()
    ),
}
ON_REQUEST = {
    "threads": Suite("Beside one thread", Native(), Native("One thread", threads=1), NINE),
    "parquet": Suite("Parquet", Native(), DuckDb(), PARQUET),
    "on-flink": Suite("On Flink", FlinkStages(), FlinkSql("Flink SQL"), THREE),
    "on-duckdb": Suite("On DuckDB", DuckDb("Emitted", is_emitted=True), DuckDb("By hand"), FIVE),
    "on-spark": Suite("On Spark", Spark("Emitted", is_emitted=True), Spark("By hand"), [ETL, YSB]),
}
