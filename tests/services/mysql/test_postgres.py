"""`fromMysql` through kills of the job and of the server. The job writes to the PostgreSQL service."""

import capturing
import source_kills
from mysql_server import WithMysql


class Recovery(WithMysql, source_kills.Kills, capturing.Outages):
    pass
