from struct import pack

from seeds import Damaged, seed

WORDS = ["NULL", "\\N", '"\\"', "{{", " days ", " mons", " BC", "infinity", "NaN", "0000-00-00", "2562047788:00:54"]

ROW = {
    **{"id": "-1", "flag": "t", "ratio": "1e-05", "price": "4.50", "text": "é", "hex": "\\x00ff", "other": "x"},
    **{"at": "2026-01-01 00:00:10.5+00", "span": "3 days -01:02:03.5", "extra": '{"a": [1]}'},
    **{"tags": '{a,NULL,"b \\"c"}', "spans": '{00:00:01,"1 day"}', "place": '{"n": 1}'},
}
TABLE = pack(">I", 1)


def output(kind, body=b""):
    return b"w" + bytes(24) + kind + body


def cell(value):
    return value if isinstance(value, bytes) else b"t" + pack(">I", len(value.encode())) + value.encode()


def image(mark, **changes):
    """`b"n"` is null, and `b"u"` is unchanged."""
    return mark + pack(">H", len(ROW)) + b"".join(map(cell, (ROW | changes).values()))


def seeds():
    columns = b"".join(b"\0" + name.encode() + b"\0" + bytes(8) for name in ROW)
    opening = output(b"B", pack(">Q", 5)), output(b"R", TABLE + b"public\0t\0f" + pack(">H", len(ROW)) + columns)
    closing = output(b"C", bytes(9) + pack(">Q", 9)), b"k" + pack(">QQB", 12, 0, 1), output(b"Y")
    yield seed([0], *opening, output(b"I", TABLE + image(b"N")), *closing)
    yield seed([0], *opening, output(b"U", TABLE + image(b"O") + image(b"N", text=b"u", at=b"n")))
    yield seed([0], *opening, output(b"D", TABLE + image(b"O")), output(b"T", pack(">IBI", 1, 0, 2)))
    yield Damaged(seed([0], *opening, output(b"I", TABLE + image(b"N", id=b"n"))))
    yield Damaged(seed([0], output(b"T", pack(">IB", 1, 0) + TABLE)))
    twice = opening[1].replace(b"\0flag\0", b"\0text\0")  # One name stands for another.
    yield Damaged(seed([0], twice, output(b"I", TABLE + image(b"N"))))
    copied = "\t".join(value.replace("\\", "\\\\") for name, value in ROW.items() if name != "other")
    yield seed([1], copied + "\n", "2" + "\t\\N" * 3 + "\ta\\tb\\n" + "\t\\N" * 7 + "\n")
