"""Checks the `dflow` code blocks and the links of one Markdown page. docs/development.md says what a page may hold."""

import argparse
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from case import Case, Mismatch, require_same

PROJECT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^( *)```(\w*) *(\S*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
LOCAL_LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)")


@dataclass
class Block:
    line: int
    language: str
    file_name: str
    text: str


def find_blocks(page):
    for found in FENCED.finditer(page):
        indent, language, file_name, text = found.groups()
        text = re.sub(f"^{indent}", "", text, flags=re.MULTILINE)
        yield Block(page.count("\n", 0, found.start()) + 1, language, file_name, text)


def verify(case, expected):
    if case.marks:
        case.check()
        return
    case.call([case.dflow, "check", case.path.name], 0)
    if case.has_tests:
        output, _ = case.call([case.dflow, "test", case.path.name], case.exit_status)
    elif expected is not None:
        arguments = " ".join(case.header("args")).split()
        output, _ = case.call([case.dflow, "run", case.path.name, "--quiet", *arguments], case.exit_status)
    if expected is not None:
        arrange = list if case.has_tests or "orderBy" in case.text else sorted
        require_same("output", arrange(output.split("\n")), arrange(expected.split("\n")))


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def failures_in(blocks, dflow, folder):
    (folder / "examples").symlink_to(PROJECT / "examples")
    for block in blocks:
        if block.file_name:
            put(folder / block.file_name, block.text)
    for block, following in zip(blocks, [*blocks[1:], None]):
        if block.language != "dflow":
            continue
        path = put(folder / (block.file_name or "example.dflow"), block.text)
        expected = following.text if following and following.language == "output" else None
        try:
            verify(Case(path, dflow, folder / ".cache"), expected)
        except Mismatch as mismatch:
            yield block.line, mismatch


def prose_lines(page):
    """With code left out, but the lines keeping their numbers."""
    return FENCED.sub(lambda block: "\n" * block[0].count("\n"), page.read_text(encoding="utf-8")).split("\n")


def anchors_of(page):
    headings = (line.lstrip("#").strip().lower() for line in prose_lines(page) if line.startswith("#"))
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def broken_links(page):
    for number, line in enumerate(prose_lines(page), 1):
        for path, anchor in LOCAL_LINK.findall(re.sub("`.*?`", "", line)):
            target = page.parent / path if path else page
            if not target.exists():
                yield number, f"there is no {target}"
            elif anchor and anchor not in anchors_of(target):
                yield number, f"{target} has no heading #{anchor}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dflow", type=Path)
    parser.add_argument("page", type=Path)
    options = parser.parse_args()
    blocks = list(find_blocks(options.page.read_text(encoding="utf-8")))
    with tempfile.TemporaryDirectory() as folder:
        failures = [*broken_links(options.page), *failures_in(blocks, options.dflow.resolve(), Path(folder))]
    for line, mismatch in failures:
        print(f"{options.page}:{line}: {mismatch}")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
