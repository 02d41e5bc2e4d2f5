import json

from seeds import Damaged, seed
from seeds.csv import NUMBERS, TIMES

WORDS = [
    *NUMBERS,
    *TIMES,
    *r'null true false {} [] "" \u0069 \ud83d\ude00 \ud800 \" \\ é "id": "text": "place": "__op":"d"'.split(),
    "Struct{id=",
    *(f'"io.debezium.time.{name}"' for name in ("Date", "MicroTime", "NanoTimestamp", "MicroDuration")),
    '"__debezium_unavailable_value"',
    "\r\n",
    "\ufeff",
]

EVERY = {
    **{"id": 1, "flag": True, "ratio": 2.5e-3, "price": "4.50", "text": 'é"\n', "blob": "\\xff", "span": "5s"},
    **{"at": "2026-01-01T00:00:10Z", "extra": {"a": [1, None]}, "tags": ["x"], "counts": {"1": 0.5, "2": None}},
    **{"place": {"n": 2, "inner": {"s": "x"}}, "other": [{}]},
}
MEASURES = [
    {"id": 7**n, "ratio": n / 8, "price": -n, "at": f"2026-01-0{n}T10:00:00Z", "text": "t"} for n in range(1, 8)
]
COLUMNS = [
    {"field": "price", "name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "2"}},
    {"field": "at", "name": "io.debezium.time.Timestamp"},
    {"field": "span", "name": "io.debezium.time.MicroTime"},
    {"field": "extra", "name": "io.debezium.data.Json"},
    {"field": "days", "items": {"name": "io.debezium.time.Date"}},
]
IMAGE = {"id": 1, "price": "BNI=", "ratio": {"scale": 1, "value": "/w=="}, "at": 1500, "span": 9, "blob": "aGk="}


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def seeds():
    for number, rows in enumerate([[EVERY, {"id": 2}], MEASURES, [{"text": "a"}, {"place": {"n": [1]}}] * 3]):
        yield seed([number, 40], "\n".join(map(compact, rows)))
        yield seed([number, 9], "\r\n".join(map(json.dumps, rows)))
        yield seed([number, 9], json.dumps(rows, indent=1))
        yield Damaged(seed([number, 9], *map(compact, rows)))
    yield seed([3, 5], '{"id":[1,{"a":1,"\\u0061":2}], "place":{"n":["\\ud83d\\ude00",-1.5e3]}}')
    yield seed([4, 5], '[[{"a":[1,null]},{}],[]]')
    yield seed([5, 2], '"a"\nnull\n12\n')

    update = {"op": "u", "before": IMAGE, "after": IMAGE | {"id": 2, "extra": "[1]", "days": [-1]}}
    schema = {"fields": [{"field": "after", "fields": COLUMNS}]}
    for number in 6, 7:
        yield seed([number, 99], compact({"schema": schema, "payload": update}) + "\nnull\n")
        yield seed([number, 9], '[{"op":"c","after":{"id":1}},{"op":"d","before":{"id":1}}]')
    yield seed([7, 9], compact({"schema": {"fields": COLUMNS}, "payload": IMAGE | {"__deleted": "true"}}))
    yield Damaged(seed([7, 9], "Struct{id=7}"))
