"""The frozen checkpoint of `toClickHouse`."""

from frozen_tables import FrozenSink
from server import WithClickHouse


class Sink(FrozenSink, WithClickHouse):
    JOB = "to_clickhouse"
    TABLES = (
        """CREATE TABLE appended (id Int64, flag Bool, ratio Float64, price Decimal(38, 2), text String,
             at DateTime64(6, 'UTC'), note Nullable(String), tags Array(Nullable(String)), counts Map(String, Int64))
           ENGINE = MergeTree ORDER BY tuple() SETTINGS non_replicated_deduplication_window = 1000""",
        """CREATE TABLE keyed (id Int64, note Nullable(String), _version UInt64, _deleted UInt8)
           ENGINE = ReplacingMergeTree(_version, _deleted) ORDER BY id""",
        """CREATE TABLE dflow_progress (id String, sink String, parcel UInt64, written DateTime DEFAULT now())
           ENGINE = ReplacingMergeTree(parcel) ORDER BY id""",
    )
    SHOWN_TIME = "2026-01-02 03:04:05.678901"

    def new_database_name(self):
        return "frozen"

    def mark(self, lineage, parcel):
        self.sql(f"INSERT INTO dflow_progress (id, parcel) VALUES ('{lineage}', {parcel})")

    def resume(self):
        """An older release may have sent the parcel but not its marker, so this one must use the same token."""
        token = f"dflow-{self.state('appended:sink')['lineage']}-2-30faf02990be2cae"
        super().resume()
        self.sql(f"INSERT INTO appended (id) SETTINGS insert_deduplication_token = '{token}' VALUES (-1)")
        self.assertEqual(self.sql("SELECT min(id) FROM appended"), "1")
