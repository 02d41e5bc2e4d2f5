"""The frozen checkpoints of `fromMysql`."""

import re
import unittest
from pathlib import Path

from frozen_tables import FrozenSource
from mysql_server import IS_MARIADB, WithMysql


@unittest.skipIf(IS_MARIADB, "the checkpoints are of MySQL, which spells types otherwise")
class Source(FrozenSource, WithMysql):
    JOB = "from_mysql"

    def adopt(self, bookmark):
        origin = re.sub(rb"test_\w+", self.database.encode(), bookmark["origin"])
        bookmark["origin"] = re.sub(rb"[-0-9a-f]{36}", self.sql("SELECT @@server_uuid").encode(), origin)
        name, size = self.sql("SHOW BINARY LOGS").splitlines()[-1].split("|")[:2]
        with Path(self.sql("SELECT @@datadir"), name).open("rb") as log:
            begun = int.from_bytes(log.read(8)[4:], "little")
        bookmark["place"] = {"at": (int(name.rpartition(".")[2]) << 32) + int(size), "stamp": begun}
