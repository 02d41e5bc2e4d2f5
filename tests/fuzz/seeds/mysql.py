from struct import pack

from seeds import Damaged, seed

STATEMENTS = (
    "ALTER TABLE DROP COLUMN RENAME TRUNCATE MODIFY CONVERT PARTITION EXCHANGE DATABASE CREATE OR REPLACE INSERT INTO "
    "UPDATE ROLLBACK XA START SET STATEMENT FOR IF EXISTS /*!50100 /* */ `t` d.t"
)
WORDS = [*(f" {word} " for word in STATEMENTS.split()), b"\xfc\xff\xff", b"\xff\xff\xff\xff"]

QUERY, ROTATE, FORMAT_DESCRIPTION, COMMIT, TABLE_MAP, INSERT, UPDATE, DELETE, GTID = 2, 4, 15, 16, 19, 30, 31, 32, 33
TABLE = b"\7" + bytes(7)

# For each: its type, its part of the table map's sizes, and a value.
INT = 3, b"", b"\xff" * 4
COLUMNS = {
    "id": [INT, (1, b"", b"\1"), (9, b"", b"\0\0\x80"), (13, b"", b"\x7e")],
    "count": [(8, b"", b"\1" + bytes(7)), (2, b"", b"\xff\xff"), (16, b"\1\1", b"\1\2")],
    "text": [(15, b"\0\1", b"\2\0\xc3\xa9"), (254, b"\xf7\1", b"\2"), (254, b"\xf8\1", b"\3")],
    "latin": [(254, b"\xfe\x08", b"\2\x80\xe9")],
    "uuid": [(254, b"\xfe\x10", b"\3abc")],
    "blob": [(252, b"\2", b"\1\0\xff"), (254, b"\xfe\4", b"\1x")],
    "ratio": [(5, b"\x08", pack("<d", 0.1)), (4, b"\4", pack("<f", 2.5))],
    "price": [(246, b"\x0c\2", b"\x80\0\0\0\4\x32"), (246, b"\4\2", b"\x7b\xcd")],
    "at": [(18, b"\3", b"\x99\xb8\xc2\0\x0a\x13\x88"), (17, b"\0", b"\x69\x55\xb9\0"), (10, b"", b"\x21\xd4\x0f")],
    "span": [(19, b"\0", b"\x80\x10\x83"), (19, b"\6", b"\x7f\xef\x7c\xf8\x5e\xe0")],
}
STRING, OPAQUE = b"\x0c", b"\x0f"
SCALARS = [
    STRING + b'\4a"\n\1',
    b"\x0b" + pack("<d", 1.5e-20),
    b"\x0a" + b"\xff" * 8,
    OPAQUE + b"\xf6\4\4\2\x84\x32",
    OPAQUE + b"\x0c\x08" + pack("<Q", 0x19B8C2000A000001),
    OPAQUE + b"\xfc\3abc",
]


def event(kind, body, end=100):
    return pack("<IBIIIH", 1, kind, 1, 0, end, 0) + body


def query(sql):
    return event(QUERY, bytes(8) + b"\1" + bytes(4) + b"d\0" + sql.encode())


def counted(data):
    return bytes([len(data)]) + data


def change(kind, columns):
    """A table map, and then one row."""
    types, sizes, values = zip(*columns.values())
    bit_bytes = (len(columns) + 7) // 8
    names, labels = b"".join(counted(name.encode()) for name in columns), counted(b"\2\1a\1b")
    described = counted(bytes(types)) + counted(b"".join(sizes)) + bytes(bit_bytes) + b"\4" + counted(names)
    images = 2 if kind == UPDATE else 1
    rows = b"\xff" * bit_bytes * images + (bytes(bit_bytes) + b"".join(values)) * images
    table_map = event(TABLE_MAP, TABLE + b"\1d\0\1t\0" + described + b"\5" + labels + b"\6" + labels)
    return table_map, event(kind, TABLE + b"\2\0" + bytes([len(columns)]) + rows)


def with_json(value):
    return change(INSERT, {"id": INT, "extra": (245, b"\1", counted(value))})


def json_array(*values):
    head, body = b"", b""
    for value in values:
        head += value[:1] + pack("<H", 4 + 3 * len(values) + len(body))
        body += value[1:]
    return b"\2" + pack("<HH", len(values), 4 + len(head + body)) + head + body


def seeds():
    for turn, kind in enumerate([INSERT, UPDATE, DELETE, INSERT]):
        columns = {name: kinds[turn % len(kinds)] for name, kinds in COLUMNS.items()}
        yield seed([0], event(GTID, bytes(4)), query("BEGIN"), *change(kind, columns), event(COMMIT, bytes(8), 200))
    for value in *SCALARS, json_array(json_array(), *SCALARS[:2]):
        yield seed([1], *with_json(value))
    yield seed([1], *with_json(b"\0" + pack("<HHHHBH", 1, 12, 11, 1, 5, 7) + b"k"))
    yield seed([1], *with_json(b"\3" + pack("<IIBIBI", 2, 18, 4, 1, 7, 9)))
    checked = (each + bytes(4) for each in with_json(SCALARS[0]))
    yield seed(
        [1], event(ROTATE, bytes(8) + b"log.2" + bytes(4)), event(FORMAT_DESCRIPTION, b"\1" + bytes(4)), *checked
    )
    for sql in "ALTER TABLE d.`t` ADD (x INT), DROP COLUMN id", "/* c */ DROP TABLE IF EXISTS u, t", "UPDATE t /*!":
        yield Damaged(seed([1], query(sql)))
    yield Damaged(seed([1], *change(INSERT, {"id": INT, "ix": INT})).replace(b"ix", b"id"))

    # Both items of each array are the next one.
    doubling = b"\2" + pack("<HHBHBH", 2, 0, 2, 10, 2, 10) * 40 + json_array()[1:]
    yield Damaged(seed([1], *change(INSERT, {"id": INT, "extra": (245, b"\2", pack("<H", len(doubling)) + doubling)})))
