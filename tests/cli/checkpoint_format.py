"""Version 1, as docs/checkpoint-format.md describes it. An optional value is a list of one item or none."""

import io
import zlib
from contextlib import contextmanager

SECTION = {"index": int, "offset": int, "size": int, "checksum": int}
FILE = {"name": bytes, "local_name": bytes, "size": int, "checksum": int}
INSTANCE = {"watermark": int, "greatest": int, "is_on_disk": bool, "sections": [SECTION], "files": [FILE]}
OPERATOR = {"id": bytes, "kind": bytes, "settings": bytes, "schema": bytes, "instances": [INSTANCE]}
MANIFEST = {
    **{"version": int, "number": int, "taken_at": int, "is_finished": bool, "barriers": bytes, "shape": int},
    **{"origin": int, "dropped": [bytes], "params": [{"name": bytes, "checksum": int}], "operators": [OPERATOR]},
    **{"late_rows": [{"id": bytes, "count": int, "left_behind": int, "overshoot": int}], "in_flight": [SECTION]},
    "checksum": int,
}
SIGNATURE = b"dflow checkpoint\n"

POSITION = {
    **dict.fromkeys(("offset", "rows", "lines", "rejected_count", "version", "checksum"), int),
    **{"ended": bool, "bound": [int]},
}
CLOCK = {"watermark": int, "line": int}
SPLIT = {"name": bytes, "shown_name": bytes, "position": POSITION, "clocks": [CLOCK], "bookmark": [bytes]}
SOURCE = {"branches": [{"name": bytes, "watermark": int, "greatest": int}], "splits": [SPLIT]}
BOOKMARK = {
    **{"id": bytes, "origin": bytes, "storage": int},
    **{"columns": [{"name": bytes, "definition": bytes, "key_rank": int, "revision": int}], "has_all_keys": bool},
    **{"last_key": [bytes], "place": {"at": int, "stamp": int}, "changes_past": int},
}
TO_DIRECTORY = {"place": bytes, "next_number": int, "pending": [{"name": bytes, "ticket": bytes}]}


def get(file, kind):
    if isinstance(kind, dict):
        return {name: get(file, each) for name, each in kind.items()}
    if kind in (int, bool):
        return kind(int.from_bytes(file.read(8 if kind is int else 1), "little"))
    size = file.read(1)[0]
    size = get(file, int) if size == 255 else size
    return file.read(size) if kind is bytes else [get(file, kind[0]) for _ in range(size)]


def put(value):
    if isinstance(value, dict):
        return b"".join(map(put, value.values()))
    if isinstance(value, int):
        return value.to_bytes(1 if isinstance(value, bool) else 8, "little")
    size = bytes([len(value)]) if len(value) < 255 else b"\xff" + put(len(value))
    return size + (value if isinstance(value, bytes) else b"".join(map(put, value)))


@contextmanager
def edited(checkpoint, state_id, kind):
    """Gives the value of a state that has only one, and stores what is made of it."""
    manifest = get(io.BytesIO((checkpoint / "manifest").read_bytes().removeprefix(SIGNATURE)), MANIFEST)
    (operator,) = (each for each in manifest["operators"] if each["id"] == state_id.encode())
    (section,) = (section for instance in operator["instances"] for section in instance["sections"])
    state = (checkpoint / "state").read_bytes()
    value = get(io.BytesIO(state[section["offset"] :]), kind)
    yield value
    stored = put(value)
    section.update(offset=len(state), size=len(stored), checksum=zlib.crc32(stored))
    (checkpoint / "state").write_bytes(state + stored)
    del manifest["checksum"]
    head = SIGNATURE + put(manifest)
    (checkpoint / "manifest").write_bytes(head + put(zlib.crc32(head)))
