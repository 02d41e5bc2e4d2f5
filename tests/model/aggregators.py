"""The record that `aggregate` and `running` take."""

from typing import Callable, NamedTuple

from rows import plain


class Call(NamedTuple):
    text: str
    model: Callable  # Of a group's rows, in order of time.
    gives: str = "int"


def values(rows):
    return [row.value["v"] for row in rows]


def known_keys(rows):
    return [row.value["k"] for row in rows if row.value["k"] is not None]


def tenth(row):
    return row.value["v"] % 10


REMOVABLE = [
    Call("count()", len),
    Call("count(where: .v > 50)", lambda rows: sum(v > 50 for v in values(rows))),
    Call("sum(.v)", lambda rows: sum(values(rows))),
    Call("sum(.k)", lambda rows: sum(known_keys(rows))),
    Call("squares(.v)", lambda rows: sum(v * v for v in values(rows))),
]
ORDERLESS = [
    *REMOVABLE,
    Call("min(.v)", lambda rows: min(values(rows))),
    Call("max(.k)", lambda rows: max(known_keys(rows), default=None), "int?"),
    Call("len(max(.s))", lambda rows: len(max(row.value["s"] for row in rows))),
    Call("countDistinct(.v)", lambda rows: len(set(values(rows)))),
    Call("odds(.v)", lambda rows: sum(v % 2 for v in values(rows))),
]
BY_ORDER = [
    Call("first(.v)", lambda rows: values(rows)[0]),
    Call("last(.v)", lambda rows: values(rows)[-1]),
    Call("minBy(.v, by: .v % 10)", lambda rows: min(rows, key=tenth).value["v"]),
    Call("maxBy(.v, by: .v % 10)", lambda rows: max(rows, key=tenth).value["v"]),
    Call("top(.v, by: .v % 10, n: 3)", lambda rows: values(sorted(rows, key=tenth, reverse=True)[:3]), "list"),
    Call("collect(.v, where: .v % 4 == 0)", lambda rows: [v for v in values(rows) if v % 4 == 0], "list"),
]
TIMES = Call("times()", lambda rows: sum(abs(row.time) % 9973 for row in rows))

AS_NUMBER = {"int": ".{}", "int?": "(.{} ?? 7)", "list": "digest(.{})"}


def as_number(result):
    if isinstance(result, list):
        return sum((i + 1) * item for i, item in enumerate(result))
    return 7 if result is None else result


class Aggregates:
    def __init__(self, graph, traits):
        choices = list(ORDERLESS)
        if traits.is_rankable:
            choices += BY_ORDER
        if traits.is_rankable and traits.is_timed:
            choices += [TIMES] * 3
        calls = graph.draw.sample(REMOVABLE if graph.chance(0.25) else choices, graph.draw.randint(1, 3))
        self.traits = traits
        self.calls = {f"a{i}": call for i, call in enumerate(calls)}

    def __str__(self):
        return "{ " + ", ".join(f"{name}: {call.text}" for name, call in self.calls.items()) + " }"

    def of(self, rows):
        rows = self.traits.sort(rows)
        return {name: call.model(rows) for name, call in self.calls.items()}

    def make_plain(self, graph, stream, kept_fields):
        """Adds a stream of plain rows that depend on every aggregate."""

        def function(value):
            total = sum(as_number(value[name]) for name in self.calls)
            return plain(total % 100, value.get("k", total % 3), value.get("s", "z"))

        total = "(" + " + ".join(AS_NUMBER[call.gives].format(name) for name, call in self.calls.items()) + ")"
        k = ".k" if "k" in kept_fields else f"k: optional({total} % 3)"
        s = ".s" if "s" in kept_fields else 's: "z"'
        return graph.mapped(stream, f"{{ v: {total} % 100, {k}, {s} }}", function)
