"""Sources, and random files for them to read."""

from dataclasses import dataclass

from graph import Stream, Traits, arguments
from rows import START_OF_TIME, Row, canonical, plain, timestamp_text

# Inputs lie around the start of 1970, or a change of the clocks in New York or Berlin. In seconds.
MIDDLES = [0, 1772953200, 1774746000, 1792890000, 1793512800]
LONG_INPUT_BYTES = 8_000_000


@dataclass
class Source:
    stream: Stream
    folder: str
    format: str
    has_one_file: bool

    def __str__(self):
        return f'source {self.folder}: Read = fromFile("{self.folder}", {self.format}())'


@dataclass
class Shape:
    """What the files of one input have in common."""

    rows: int
    keys: int
    text_length: int  # Long texts fill the store, so that it is tidied.
    start: int
    span: int  # In ticks, as is `disorder`.
    disorder: int

    @classmethod
    def random(cls, draw, tick, rows):
        span = max(4, int(rows * draw.choice([0.02, 0.2, 1, 3])))
        start = draw.choice(MIDDLES) * 1_000_000 - span // 2 * tick
        text_length = LONG_INPUT_BYTES // rows if rows > 1000 and draw.random() < 0.7 else draw.choice([1, 1, 20])
        return cls(rows, draw.choice([1, 2, 5, 40, 1000]), text_length, start, span, draw.choice([0, 3, 10, 40]))


def add_source(graph):
    name = f"in{len(graph.sources)}"
    is_timed, has_one_file = graph.chance(0.92), graph.chance(0.55)
    lag = graph.length(0, 1, 3, 8, 30) if is_timed and graph.chance(0.85) else None
    time = f" |> eventTime(.ts{arguments(lag=lag)})" if is_timed else ""
    traits = Traits(is_timed=is_timed, is_in_order=has_one_file)
    stream = graph.add(f"{name}{time} |> map({{ .v, .k, .s }})", [], list, traits, lag=lag)
    stream.traits = traits.but(origins=(stream,))
    form = graph.draw.choice(["json", "csv"])
    graph.sources.append(Source(stream, name, form, has_one_file))
    return stream


def random_events(draw, shape, tick, count):
    for i in range(count):
        delay = draw.randint(0, shape.disorder) if draw.random() < 0.97 else draw.randint(-5, 100)
        k = draw.randrange(shape.keys) if draw.random() < 0.93 else None
        s = draw.choice("abc"[: shape.keys]) * shape.text_length
        yield plain(draw.randrange(100), k, s), shape.start + (i * shape.span // count - delay) * tick


def file_text(form, events):
    records = [{**value, "ts": timestamp_text(time)} for value, time in events]
    if form == "json":
        return "".join(canonical(record) + "\n" for record in records)
    lines = [",".join("" if cell is None else str(cell) for cell in record.values()) for record in records]
    return "\n".join(["v,k,s,ts", *lines, ""])


def as_read(stream, split, events):
    watermark = START_OF_TIME
    for line, (value, time) in enumerate(events):
        yield Row(value, time if stream.traits.is_timed else 0, (split, line), watermark)
        if stream.lag is not None:
            watermark = max(watermark, time - stream.lag)


def random_input(draw, sources, tick, size):
    """The text of each file, and the rows of each source."""
    shape = Shape.random(draw, tick, size)
    files: dict = {}
    rows: dict = {}
    for source in sources:
        rows[source.stream] = []
        parts = 1 if source.has_one_file else draw.randint(1, 5)
        for part in range(parts):
            count = 0 if draw.random() < 0.03 else draw.randint(size // 2, size) // parts
            events = list(random_events(draw, shape, tick, count))
            rows[source.stream] += as_read(source.stream, len(files), events)
            files[f"{source.folder}/{part}.{source.format}"] = file_text(source.format, events)
    return files, rows
