"""Users' operators. prelude.dflow has their text."""

from aggregators import as_number
from graph import NO_KEY, Ties, require
from keyed import in_known_order, ordered
from rows import START_OF_TIME, Row, grouped, plain
from stateless import filtered, interleaved


class Instance:
    """The state of one key. A handler gives the value that it emits, if any."""

    def __init__(self, wait):
        self.wait = wait
        self.watermark = START_OF_TIME
        self.clear_state()

    def clear_state(self):
        self.timers = {}
        self.start()

    def set_timer(self, at):
        """One that is set behind the watermark gives late rows."""
        self.timers.setdefault(at, self.watermark)

    def start(self):
        raise NotImplementedError

    def on_row(self, row, side):
        raise NotImplementedError

    def on_timer(self, at):
        raise NotImplementedError

    def fire_below(self, time):
        while self.timers and (at := min(self.timers)) < time:
            self.watermark = self.timers.pop(at)
            yield Row(self.on_timer(at), at, watermark=self.watermark)

    def run(self, events, is_by_time):
        for side, row in events:
            yield from self.fire_below(row.time if is_by_time else row.watermark)
            self.watermark = row.watermark
            yield row.holding(self.on_row(row, side))
        yield from self.fire_below(-START_OF_TIME)


class Quiet(Instance):
    def start(self):
        self.held = []

    def on_row(self, row, side):
        self.timers.clear()
        self.held.append(row.value)
        self.set_timer(row.time + self.wait)

    def on_timer(self, at):
        value = {**self.held[0], "v": as_number([each["v"] for each in self.held]) % 100}
        self.clear_state()
        return value


class Echo(Instance):
    def start(self):
        self.mix, self.newest = 0, {}

    def on_row(self, row, side):
        v = row.value["v"]
        self.mix, self.newest = (self.mix * 3 + v) % 100, row.value
        self.set_timer(row.time + self.wait * (v % 4))
        value = {**row.value, "v": self.mix} if v % 5 == 0 else None
        if v % 31 == 0:
            self.clear_state()
        return value

    def on_timer(self, at):
        value = {**self.newest, "v": self.mix}
        self.mix //= 2
        if self.mix % 2:
            self.set_timer(at + self.wait)
        return value


class Settle(Instance):
    def start(self):
        self.open = None

    def on_row(self, row, side):
        if side == 0:
            self.open = row.value
            self.set_timer(row.time + self.wait)
            return None
        question, answer = self.open, row.value
        self.clear_state()
        return question and plain((question["v"] * 3 + answer["v"]) % 100, question["k"], answer["s"])

    def on_timer(self, at):
        value, self.open = self.open, None
        return value


class Fading(Instance):
    def start(self):
        self.totals = {"seen": 0, "large": 0}
        self.expires = dict.fromkeys(self.totals, START_OF_TIME)

    def add(self, name, amount, expires):
        self.totals[name] += amount
        self.expires[name] = max(self.expires[name], expires)

    def on_row(self, row, side):
        self.totals = {name: total if self.expires[name] > row.moment else 0 for name, total in self.totals.items()}
        self.add("seen", 1, row.moment + self.wait)
        if row.value["v"] > 60:
            self.add("large", row.value["v"], row.moment + 3 * self.wait)
        return {**row.value, "v": sum(self.totals.values()) % 100}


def add_instances(graph, kind, inputs, traits, turn):
    """`turn` sorts the inputs' rows into the order in which they are handled."""

    def model(*sides):
        events = sorted((row.holding((side, row)) for side, rows in enumerate(sides) for row in rows), key=turn)
        groups = grouped(events, lambda event: given.key.of(event[1].value))
        runs = (kind(wait).run([event.value for event in group], given.is_by_time) for group in groups.values())
        return [row for run in runs for row in run if row.value]

    given, wait = inputs[0].traits, graph.length(1, 3, 10, 50)
    require(traits.is_timed)
    graph.add(f"{kind.__name__.lower()}({', '.join(map(str, inputs))}, {wait}us)", inputs, model, traits.multiplied())


def add_operator(graph):
    stream = in_known_order(graph)
    add_instances(graph, graph.draw.choice([Quiet, Echo, Fading]), [stream], stream.traits, lambda row: 0)


def add_ordered_pair(graph):
    one = ordered(graph, graph.keyed(graph.pick_timed()))
    other = ordered(graph, graph.keyed(graph.pick_timed(), one.traits.key))
    traits = interleaved(one, other)
    add_instances(graph, Settle, [one, other], traits, lambda row: row.time)


def add_pair_as_read(graph):
    """Both inputs are parts of one split."""
    stream = graph.pick(lambda traits: traits.is_in_order and traits.key == NO_KEY and traits.ties == Ties.NONE)
    one = graph.keyed(filtered(graph, stream, 3, False))
    other = graph.keyed(filtered(graph, stream, 3, True), one.traits.key)
    add_instances(graph, Settle, [one, other], interleaved(one, other), lambda row: row.position)


def add_one_instance(graph):
    def model(rows):
        numbered = [row.holding({**row.value, "v": (row.value["v"] + n) % 100}) for n, row in enumerate(rows, 11)]
        return [*numbered, Row(plain((10 + len(rows)) % 100, None, "end"))]

    stream = graph.pick(lambda traits: traits.is_in_order and traits.key == NO_KEY)
    graph.add(f"numbered({stream})", [stream], model, stream.traits.made(is_timed=False, is_rankable=False))
