"""Writes dflow's man page and its completions for bash, zsh and fish. Usage: generate.py DFLOW FOLDER"""

import gzip
import sys
from pathlib import Path
from string import Template

import man
import shells
from interface import Interface


class Page(Template):
    delimiter = "%%"  # The shells have their own use for `$`.


def fill(name: str, parts: dict[str, str]) -> bytes:
    template = Path(__file__).with_name(f"{name}.in").read_text(encoding="utf-8")
    return Page(template).substitute(parts).encode()


def main() -> None:
    interface, folder = Interface(sys.argv[1]), Path(sys.argv[2])
    (folder / "dflow.1.gz").write_bytes(gzip.compress(fill("dflow.1", man.parts(interface)), mtime=0))
    for name, parts in ("dflow.bash", shells.bash), ("dflow.zsh", shells.zsh), ("dflow.fish", shells.fish):
        (folder / name).write_bytes(fill(name, parts(interface)))


if __name__ == "__main__":
    main()
