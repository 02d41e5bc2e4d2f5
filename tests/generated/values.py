"""Types and literals, drawn at random."""

from typing import NamedTuple


class Type(NamedTuple):
    kind: str
    scale: int = 0
    item: "Type" = None
    key: "Type" = None
    fields: tuple = ()

    def __str__(self):
        return {
            "decimal": f"decimal({self.scale})",
            "optional": self.item and f"{self.item}?",
            "list": self.item and f"list<{self.item}>",
            "map": self.key and f"map<{self.key}, {self.item}>",
            "record": "{ " + ", ".join(f"{name}: {field}" for name, field in self.fields) + " }",
        }.get(self.kind, self.kind)


BOOL, INT, FLOAT, STRING, BYTES, TIMESTAMP, DURATION, JSON = (
    Type(kind) for kind in ["bool", "int", "float", "string", "bytes", "timestamp", "duration", "json"]
)


def decimal(scale):
    return Type("decimal", scale)


def optional(item):
    return item if item.kind == "optional" else Type("optional", item=item)


def list_of(item):
    return Type("list", item=item)


def map_of(key, item):
    return Type("map", item=item, key=key)


# Many are words that C or the emitter has a use for.
FIELDS = [
    "a",
    "b",
    "key",
    "value",
    "int",
    "struct",
    "errno",
    "NULL",
    "context",
    "present",
    "count",
    "`unit-price`",
    "unit_price",
    "`größe`",
    "`2nd*/`",
]
VARIABLES = [
    "x",
    "n",
    "row",
    "context",
    "fault",
    "result",
    "sum_",
    "value",
    "int64_t",
    "while",
    "main",
    "df_str",
    "at",
    "i",
    "list_",
    "found",
    "NULL",
    "stamp",
    "_Bool",
]

# For each kind: ordinary values, and those at the edges.
LITERALS = {
    "bool": (["true", "false"], ["true"]),
    "int": (
        ["0", "1", "2", "3", "7", "(-1)", "(-5)", "100"],
        ["9_223_372_036_854_775_807", "(-9_223_372_036_854_775_807 - 1)", "4_294_967_296", "9_007_199_254_740_993"],
    ),
    "float": (["0.5e0", "2.675e0", "1e3", "(-1.5e0)", "0.1e0", "3e0"], ["0e0", "(-0e0)", "1e308", "5e-324", "1e19"]),
    "string": (
        ['""', '"a"', '"a,b,,c"', '" Straße "', '"12"', '"-3.50"', '"true"', '"2026-03-29T01:30:00Z"', '"ab"'],
        [r'"\"\\\0??/*/%s"', r'"\u{1F600}\u{202E}"', '"more than sixteen bytes of text"', '"' + "long" * 70 + '"'],
    ),
    "timestamp": (["@2026-01-01", "@2026-03-29T01:30:00.5Z", "@1969-12-31T23:59:59.999999Z"], ["@9999-12-31"]),
    "duration": (["1us", "250ms", "5s", "7d", "(-2h)"], ["0s", "100000000d"]),
    "json": (['{"a": 1, "b": [2.50, "x", null]}', "[1, 2]", '"12"', "7", "true"], ["null", '{"a": {"a": 1e400}}']),
}


def scalar_type(draw):
    return draw.choice(
        [BOOL, INT, INT, INT, FLOAT, STRING, STRING, BYTES, TIMESTAMP, DURATION, JSON, decimal_type(draw)]
    )


def decimal_type(draw):
    return decimal(draw.choice([0, 2, 2, 6, 20]))


def record_type(draw, field_type):
    return Type(
        "record", fields=tuple((name, field_type()) for name in draw.sample(FIELDS, draw.choice([0] + [1, 2, 3] * 4)))
    )


def ordered_type(draw, is_key=False):
    if draw.random() < 0.15:
        return record_type(draw, lambda: ordered_type(draw, is_key))
    return draw.choice(
        [BOOL, INT, INT, STRING, STRING, TIMESTAMP, DURATION, decimal_type(draw), INT if is_key else FLOAT]
    )


def any_type(draw, depth=3):
    if depth == 0 or draw.random() < 0.4:
        return scalar_type(draw)
    return draw.choice(
        [
            lambda: optional(any_type(draw, depth - 1)),
            lambda: list_of(any_type(draw, depth - 1)),
            lambda: list_of(any_type(draw, depth - 1)),
            lambda: map_of(ordered_type(draw, is_key=True), any_type(draw, depth - 1)),
            lambda: record_type(draw, lambda: any_type(draw, depth - 1)),
        ]
    )()


def decimal_literal(draw, scale, is_edge):
    whole = "9" * (38 - scale) if is_edge else draw.choice(["0", "1", "2", "19", "1000"])
    fraction = "".join(draw.choice("0059") for _ in range(scale))
    return draw.choice(["", "", "-"]) + whole + ("." + fraction if scale else "")


def literal(draw, of):
    """A constant that is a value of the type wherever that type is expected."""
    is_edge = draw.random() < 0.06
    count = 0 if is_edge else draw.randint(1, 3)
    if of.kind == "decimal":
        return decimal_literal(draw, of.scale, is_edge and of.scale > 0)
    if of.kind == "bytes":
        return f"({literal(draw, STRING)} as bytes)"
    if of.kind == "optional":
        return "null" if draw.random() < 0.25 else literal(draw, of.item)
    if of.kind == "list":
        return "[" + ", ".join(literal(draw, of.item) for _ in range(count)) + "]"
    if of.kind == "map":
        keys = dict.fromkeys(literal(draw, of.key) for _ in range(count))
        return "[" + (", ".join(f"{key}: {literal(draw, of.item)}" for key in keys) or ":") + "]"
    if of.kind == "record":
        return "{ " + ", ".join(f"{name}: {literal(draw, field)}" for name, field in of.fields) + " }"
    text = draw.choice(LITERALS[of.kind][is_edge])
    return f'parseJson(r#"{text} "#)' if of.kind == "json" else text
