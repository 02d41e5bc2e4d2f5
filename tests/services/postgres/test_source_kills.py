"""`fromPostgres` through kills of the job and of the server."""

import contract
import kills
from captured import WithSource


class Recovery(WithSource, kills.Kills, contract.Outages):
    pass
