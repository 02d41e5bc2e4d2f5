"""Windows of time: which rows fall in which, and which are late."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from zoneinfo import ZoneInfo

from graph import arguments
from rows import HOUR, MINUTE, as_datetime

# In the zones used, clocks change and windows start only at multiples of this.
GRID = 30 * MINUTE


@dataclass(frozen=True)
class Fixed:
    """Windows whose bounds do not depend on the rows."""

    lateness: int

    def holding(self, time):
        raise NotImplementedError

    def open_for(self, row):
        return [(start, end) for start, end in self.holding(row.time) if end + self.lateness > row.watermark]

    def is_late(self, row):
        return bool(self.holding(row.time)) and not self.open_for(row)

    def split(self, rows):
        """The start, the end and the rows of each window."""
        windows = defaultdict(list)
        for row in rows:
            for bounds in self.open_for(row):
                windows[bounds].append(row)
        return [(start, end, members) for (start, end), members in windows.items()]

    def row_time(self, end):
        return end - 1


@dataclass(frozen=True)
class Sliding(Fixed):
    size: int
    every: int
    offset: int

    def __str__(self):
        if self.size == self.every:
            return f"tumbling({self.size}us{arguments(offset=self.offset or None)})"
        return f"sliding({self.size}us{arguments(every=self.every, offset=self.offset or None)})"

    def holding(self, time):
        last_start = time - (time - self.offset) % self.every
        return [(start, start + self.size) for start in range(last_start, time - self.size, -self.every)]


@cache
def local_time(zone, time):
    return time + int(as_datetime(time).astimezone(ZoneInfo(zone)).utcoffset().total_seconds()) * 1_000_000


@dataclass(frozen=True)
class Zoned(Fixed):
    size: int
    zone: str

    def __str__(self):
        return f'tumbling({self.size}us, zone: "{self.zone}")'

    def is_boundary(self, time):
        """The clocks show a multiple of the size, or have just skipped one."""
        now, before = local_time(self.zone, time), local_time(self.zone, time - GRID)
        return now % self.size == 0 or now // self.size > before // self.size

    def holding(self, time):
        start = time - time % GRID
        end = start + GRID
        while not self.is_boundary(start):
            start -= GRID
        while not self.is_boundary(end):
            end += GRID
        return [(start, end)]


@dataclass(frozen=True)
class Sessions:
    lateness: int
    gap: int

    def __str__(self):
        return f"session({self.gap}us)"

    def is_late(self, row):
        return row.time + self.lateness < row.watermark

    def split(self, rows):
        sessions: list = []
        for row in sorted((row for row in rows if not self.is_late(row)), key=lambda row: row.time):
            if not sessions or row.time > sessions[-1][-1].time + self.gap:
                sessions.append([])
            sessions[-1].append(row)
        return [(members[0].time, members[-1].time + self.gap, members) for members in sessions]

    def row_time(self, end):
        return end


def random_windows(graph):
    lateness = graph.length(1, 4, 20) if graph.chance(0.3) else 0
    if graph.spans_days and graph.chance(0.4):
        zone = graph.draw.choice(["America/New_York", "Europe/Berlin", "Asia/Kolkata"])
        return Zoned(lateness, graph.draw.choice([GRID, HOUR, 6 * HOUR, 24 * HOUR]), zone)
    if graph.chance(0.35):
        return Sessions(lateness, graph.length(1, 2, 5, 15))
    size = graph.length(1, 4, 6, 10, 25)
    every = size if graph.chance(0.5) else graph.length(2, 3, 5, 12)
    return Sliding(lateness, size, every, graph.length(0, 0, 1, 7, -2))


def add_late(graph, judge, stream, is_late):
    """`late(judge)`, where the judge takes the rows of `stream`."""

    def model(rows):
        return [row for row in rows if is_late(row)]

    graph.add(f"late({judge})", [stream], model, stream.traits.unkeyed())


def windowed(graph, stream, windows):
    text = f"{stream} |> window({windows}{arguments(allowedLateness=windows.lateness or None)})"
    added = graph.add(text, [stream], list, stream.traits, is_plain=False, can_be_shown=False)
    if graph.chance(0.3):
        add_late(graph, added, added, windows.is_late)
    return added
