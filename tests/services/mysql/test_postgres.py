"""`fromMysql` through kills of the job and of the server. The job writes to the PostgreSQL service."""

import source_kills
import sources
from mysql_server import WithMysql


class Recovery(WithMysql, source_kills.Kills, sources.Outages):
    pass
