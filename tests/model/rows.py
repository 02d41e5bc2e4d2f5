"""Rows as the model sees them. Times and durations are microseconds."""

import json
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
START_OF_TIME = -(2**63)
NO_POSITION = (-1, 0)
MINUTE = 60_000_000
HOUR = 60 * MINUTE


class Row(NamedTuple):
    value: Any
    time: int = 0
    position: tuple = NO_POSITION  # The split, numbered in order of name, and the line.
    watermark: int = START_OF_TIME  # Of its split, before it was read.

    @property
    def moment(self):
        """How far time had come with this row."""
        return max(self.time, self.watermark)

    def holding(self, value):
        return self._replace(value=value)


class TooMuch(Exception):
    """The input makes more work than a test should take."""


def limit(count, most=30_000):
    if count > most:
        raise TooMuch


def plain(v, k, s):
    """Every step of a pipeline takes rows of this one type, so that any can follow any other."""
    return {"v": v, "k": k, "s": s}


def in_time_order(rows, ties_by_value=False):
    """By time, then position, then value if they have none. Other ties keep their order."""

    def rank(row):
        if row.position != NO_POSITION and not ties_by_value:
            return row.time, row.position, ()
        return row.time, row.position, (row.value["v"], row.value["k"] is None, row.value["k"], row.value["s"])

    return sorted(rows, key=rank)


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row.value)].append(row)
    return groups


def as_datetime(time):
    return EPOCH + timedelta(microseconds=time)


def timestamp_text(time):
    digits = "microseconds" if time % 1000 else "milliseconds" if time % 1_000_000 else "seconds"
    return as_datetime(time).isoformat(timespec=digits).replace("+00:00", "Z")


def canonical(value):
    return json.dumps(value, separators=(",", ":"))
