"""What tests/databases/sinks.py needs of PostgreSQL."""

from server import WithPostgres


class IntoPostgres(WithPostgres):
    SINK, SERVICE = "toPostgres", "postgres"

    @property
    def address(self):
        return self.dsn

    def quoted(self, name):
        return '"' + name.replace('"', '""') + '"'

    def contents(self, table):
        return self.select(f"SELECT * FROM {table}")
