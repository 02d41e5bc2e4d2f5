"""Small checkpoints, cut from those in tests/checkpoints/ as docs/checkpoint-format.md describes them."""

import io
import tarfile

from checkpoint_format import MANIFEST, SIGNATURE, get, put

from seeds import TESTS, Damaged, seed

WORDS = [b"\xff" + b"\xff" * 7 + b"\x7f", b"\xff" * 8, b"\x0c\0", b"\3key", b"\1#", b"\5\1", b"\x09"]


def checkpoint(manifest, operator, state, schemas, files=()):
    """The state is converted to the second of the schemas."""
    section = {"index": 3, "offset": 0, "size": len(state), "checksum": 0}
    instance = operator["instances"][0] | {"sections": [section], "files": list(files)}
    operators = [operator | {"schema": schemas[0], "instances": [instance]}]
    operators += [operator | {"schema": schema, "instances": []} for schema in schemas[1:]]
    small = {"operators": operators, "late_rows": [], "in_flight": [section], "checksum": 0}
    return seed([], SIGNATURE + put(manifest | small), state)


def seeds():
    with tarfile.open(max(TESTS.glob("checkpoints/**/memory.tar.gz"))) as archive:
        parts = {each.name.split("/")[-1]: archive.extractfile(each).read() for each in archive if each.isfile()}
    manifest = get(io.BytesIO(parts["manifest"].removeprefix(SIGNATURE)), MANIFEST)
    file = {"name": b"file", "local_name": b"", "size": 4, "checksum": 0}
    for operator in manifest["operators"]:
        sections = [section for instance in operator["instances"] for section in instance["sections"]]
        if sections:
            section = min(sections, key=lambda each: each["size"])
            state = parts["state"][section["offset"] :][: section["size"]]
            yield checkpoint(manifest, operator, state, [operator["schema"]] * 2, [file])

    # {a: int, r: {b: string, c: decimal(2)} packed} becomes {r: {b: string} packed, n: float?, a: int?}.
    schemas = b"\x0c\2\1a\1\1r\5\1\x0c\2\1b\4\1c\3\2", b"\x0c\3\1r\5\1\x0c\1\1b\4\1n\x09\2\1a\x09\1"
    yield checkpoint(manifest, operator, put(7) + put(b"\1x" + bytes(16)), schemas)

    yield Damaged(SIGNATURE + put(1) + bytes(17) + b"\xfe" + bytes(8))  # It ends inside a string.
    for state, schema in (b"\x09x", b"\4"), (b"\2", b"\0"), (b"x", b"\x0c\0"), (b"x", b"\x0d"), (b"x", b"\x0c\x09"):
        yield Damaged(checkpoint(manifest, operator, state, [schema]))
    yield checkpoint(manifest, operator, b"\1" + put(7), [b"\x0a\x0c\1\1#\1"])  # It looks like a timeline.
    yield checkpoint(manifest, operator, b"\xff" * 8, [b"\2"])  # Not a number.
