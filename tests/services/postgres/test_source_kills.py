"""`fromPostgres` through kills of the job and of the server."""

import capturing
import source_kills
from captured import WithSource


class Recovery(WithSource, source_kills.Kills, capturing.Outages):
    pass
