"""`fromMysql` through kills of the job and of the server. The job writes to the PostgreSQL service."""

import contract
import kills
from mysql_server import WithMysql


class Recovery(WithMysql, kills.Kills, contract.Outages):
    pass
