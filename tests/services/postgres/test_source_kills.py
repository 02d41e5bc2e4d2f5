"""`fromPostgres` through kills of the job and of the server."""

import sources
import source_kills
from captured import WithSource


class Recovery(WithSource, source_kills.Kills, sources.Outages):
    pass
