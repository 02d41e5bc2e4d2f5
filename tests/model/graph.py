"""A pipeline in the making. Each stream has its text, its model, and what the language promises about it."""

import random
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Callable, NamedTuple, Optional

from rows import MINUTE, START_OF_TIME, in_time_order, limit


class Key(NamedTuple):
    text: str
    fields: tuple

    def of(self, value):
        return tuple(value[name] for name in self.fields)


NO_KEY = Key("", ())
SIMPLE_KEYS = [Key(".k", ("k",)), Key(".k", ("k",)), Key(".s", ("s",))]
KEYS = [*SIMPLE_KEYS, Key("{ .k, .s }", ("k", "s"))]


class Ties(Enum):
    """Whether rows can share a position, as the items of one `flatMap` do, and how those are then ordered."""

    NONE = 0
    IN_ORDER = 1
    BY_VALUE = 2  # They may have taken different ways.


@dataclass(frozen=True)
class Traits:
    is_table: bool = False
    is_timed: bool = True
    is_rankable: bool = True  # The times and positions of its rows are promised.
    is_in_order: bool = False  # So is the order in which they arrive: within each key, if it has one.
    is_by_time: bool = False  # That order is the one of `ordered()`.
    key: Key = NO_KEY
    ties: Ties = Ties.NONE
    origins: tuple = ()  # The sources whose watermarks it follows, if it follows them exactly.

    def but(self, **changes):
        return replace(self, **changes)

    def unkeyed(self):
        if self.key == NO_KEY:
            return self
        return self.but(key=NO_KEY).shuffled()

    def shuffled(self):
        ties = Ties.NONE if self.ties == Ties.NONE else Ties.BY_VALUE
        return self.but(is_in_order=False, is_by_time=False, ties=ties)

    def made(self, **changes):
        """Of the rows that a window or a join makes from these."""
        return self.shuffled().but(key=NO_KEY, ties=Ties.NONE, **changes)

    def multiplied(self):
        """Of the rows of a step that can give several for one."""
        traits = self.unkeyed()
        return traits.but(ties=Ties.BY_VALUE if traits.is_table or traits.ties == Ties.BY_VALUE else Ties.IN_ORDER)

    def sort(self, rows):
        return in_time_order(rows, self.ties == Ties.BY_VALUE)


@dataclass(eq=False)
class Stream:
    name: str
    text: str
    inputs: list
    model: Callable  # From the rows of each input to its own.
    traits: Traits
    is_plain: bool = True  # Any step can take it.
    can_be_shown: bool = True
    lag: Optional[int] = None  # Of a source.

    def __str__(self):
        return self.name

    @property
    def sources(self):
        return set().union(*(each.sources for each in self.inputs)) or {self}

    def last_watermark(self, read):
        """The greatest that it reaches before input ends, given the rows of its origins."""
        lagging = [(source.lag, rows) for source, rows in zip(self.traits.origins, read) if source.lag is not None]
        return max((row.time - lag for lag, rows in lagging for row in rows), default=START_OF_TIME)


class Unfit(Exception):
    """The step does not apply to the streams drawn for it, or would not be deterministic."""


def require(condition):
    if not condition:
        raise Unfit


@dataclass
class Graph:
    draw: random.Random
    tick: int  # Times and lengths are a few of these, so that rows often fall on a boundary.
    streams: list = field(default_factory=list)
    sources: list = field(default_factory=list)

    @property
    def spans_days(self):
        return self.tick >= MINUTE

    def chance(self, probability):
        return self.draw.random() < probability

    def length(self, *ticks):
        return self.draw.choice(ticks) * self.tick

    def add(self, text, inputs, model, traits, **options):
        self.streams.append(Stream(f"s{len(self.streams)}", text, inputs, model, traits, **options))
        return self.streams[-1]

    def pick(self, fits=lambda traits: True):
        """Newer streams are likelier, which makes pipelines deep."""
        choices = [each for each in self.streams if each.is_plain and fits(each.traits)]
        require(choices)
        return self.draw.choices(choices, [1 + i * i for i in range(len(choices))])[0]

    def pick_stream(self):
        return self.pick(lambda traits: not traits.is_table)

    def pick_timed(self):
        return self.pick(lambda traits: traits.is_timed and not traits.is_table)

    def maybe_parallelism(self):
        return f" |> parallelism({self.draw.randint(1, 5)})" if self.chance(0.1) else ""

    def mapped(self, stream, text, function):
        def model(rows):
            return [row.holding(function(row.value)) for row in rows]

        return self.add(f"{stream} |> map({text})", [stream], model, stream.traits.unkeyed())

    def keyed(self, stream, key=None):
        if stream.traits.key != NO_KEY and key in (None, stream.traits.key):
            return stream
        key = key or self.draw.choice(KEYS)
        traits = stream.traits.unkeyed().but(key=key)
        return self.add(
            f"{stream} |> keyBy({key.text}){self.maybe_parallelism()}",
            [stream],
            list,
            traits,
            is_plain=False,
            can_be_shown=False,
        )

    def evaluate(self, read):
        """The rows of every stream, given those of each source."""
        rows = dict(read)
        for stream in self.streams:
            if stream not in rows:
                rows[stream] = stream.model(*(rows[each] for each in stream.inputs))
                limit(len(rows[stream]))
        return rows


def arguments(**durations):
    """The named arguments that are not None, each after a comma."""
    return "".join(f", {name}: {value}us" for name, value in durations.items() if value is not None)
