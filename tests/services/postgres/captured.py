"""A test of `fromPostgres`."""

import time

from capturing import WithCapture
from server import WithPostgres


class WithSource(WithPostgres, WithCapture):
    SOURCE = "fromPostgres"
    SERVICE = "postgres"
    CASELESS_TEXT = 'varchar(20) COLLATE "und-x-icu"'

    def setUp(self):
        super().setUp()
        self.addCleanup(self.await_idle_slots)

    def slots(self, columns="slot_name", condition="true"):
        query = f"SELECT {columns} FROM pg_replication_slots WHERE database = current_database() AND {condition}"
        return self.sql(query).splitlines()

    def await_idle_slots(self):
        """A database cannot be dropped while one of its slots is being read."""
        while self.slots("pg_terminate_backend(active_pid)", "active"):
            time.sleep(0.02)

    def create(self, columns, table="items"):
        self.sql(f"CREATE TABLE {table} ({columns}); ALTER TABLE {table} REPLICA IDENTITY FULL")

    def client(self):
        return ["psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", self.dsn]
