"""`fromPostgres` through kills of the job and of the server."""

import source_kills
import sources
from captured import WithSource


class Recovery(WithSource, source_kills.Kills, sources.Outages):
    pass
