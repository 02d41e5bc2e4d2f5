"""The frozen checkpoints of `toPostgres` and `fromPostgres`."""

import re

from captured import WithSource
from frozen_tables import FrozenSink, FrozenSource
from sinking import IntoPostgres

PUBLICATION = "dflow_items_d0cf8829"


class Sink(FrozenSink, IntoPostgres):
    JOB = "to_postgres"
    TABLES = (
        """CREATE TABLE appended (id bigint, flag boolean, ratio double precision, price numeric(38, 2), text text,
             at timestamptz, note text, tags text[], counts jsonb)""",
        "CREATE TABLE keyed (id bigint PRIMARY KEY, note text)",
        """CREATE TABLE dflow_progress (id text PRIMARY KEY, sink text NOT NULL, run text NOT NULL,
             parcel bigint NOT NULL, written timestamptz NOT NULL)""",
    )
    SHOWN_TIME = "2026-01-02T03:04:05.678901+00:00"

    def mark(self, lineage, parcel):
        self.sql(f"INSERT INTO dflow_progress VALUES ('{lineage}', '', '', {parcel}, now())")


class Source(FrozenSource, WithSource):
    JOB = "from_postgres"

    def adopt(self, bookmark):
        self.sql(f"CREATE PUBLICATION {PUBLICATION} FOR TABLE items")
        slot = f"pg_create_logical_replication_slot('dflow_{bookmark['id'].decode()}', 'pgoutput')"
        bookmark["place"]["at"] = int(self.sql(f"SELECT lsn - '0/0' FROM {slot}"))
        *numbers, storage = self.sql(
            """SELECT prrelid, r.oid, p.xmin, pg_relation_filenode(prrelid)
               FROM pg_publication p JOIN pg_publication_rel r ON prpubid = p.oid"""
        ).split("|")
        bookmark["origin"] = re.sub(rb"\d+", lambda _: numbers.pop(0).encode(), bookmark["origin"])
        bookmark["storage"] = int(storage)
        for column in bookmark["columns"]:
            mine = f"attrelid = 'items'::regclass AND attname = '{column['name'].decode()}'"
            column["revision"] = int(self.sql(f"SELECT xmin FROM pg_attribute WHERE {mine}"))
