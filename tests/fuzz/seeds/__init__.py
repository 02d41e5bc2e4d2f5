"""A module for each target. Its `seeds()` gives inputs to start from, and its `WORDS` are libFuzzer's dictionary.

A seed must be sound to its end, unless it is a `Damaged`. Those include each input that once broke its target."""

import importlib
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
TARGETS = sorted(path.stem for path in (TESTS / "fuzz").glob("*.c"))
SEPARATOR = b"\n~~\n"

sys.path += [str(TESTS / folder) for folder in ("cli", "formats", "model")]


class Damaged(bytes):
    pass


def as_bytes(text):
    return text.encode() if isinstance(text, str) else text


def seed(choices, *parts):
    """As `take_choice` and `take_part` in support/fuzz.h take it apart."""
    return bytes(choices) + SEPARATOR.join(map(as_bytes, parts))


def module_of(target):
    return importlib.import_module(f"seeds.{target}")


def save_seeds(target, folder):
    """Returns each path with its seed."""
    folder.mkdir(parents=True, exist_ok=True)
    saved = {folder / f"seed-{number}": each for number, each in enumerate(module_of(target).seeds())}
    for path, each in saved.items():
        path.write_bytes(each)
    return saved
