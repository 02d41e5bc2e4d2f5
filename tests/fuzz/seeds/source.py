import re

from seeds import TESTS, Damaged

ROOT = TESTS.parent
LIBRARY = "".join(path.read_text() for path in sorted(ROOT.glob("stdlib/*.dflow")))
WORDS = [
    *sorted(set(re.findall(r'^ +"([^"\\]+)" +\{ return add', (ROOT / "grammar/lexer.re").read_text(), re.MULTILINE))),
    *sorted(set(re.findall(r"\b(?:fn|aggregator|operator) ([a-z]\w*)", LIBRARY))),
    *('"${', 'r#"', '"#', "\\u{e9}", "@2026-01-01T00:00:00Z", "[:]", "//", "\r\n", "\ufeff", "decimal(2)", "list<"),
]
LONGEST = 6000
SLOW = "too-costly-to-fold.dflow"  # It uses up all that the constant folder may.


def seeds():
    """Comments would take a third of the changes."""
    for path in sorted([*TESTS.rglob("*.dflow"), *ROOT.glob("examples/**/*.dflow")]):
        text = path.read_bytes()
        plain = re.sub(rb"(?m)^ *//.*\n| +// (error|warning).*", b"", text)
        if len(plain) <= LONGEST and path.name != SLOW and not re.search(rb'(?m)^import |^extern fn.* from "', text):
            is_whole = b"// error" not in text and re.search(rb"(?m)^sink ", text)
            yield plain if is_whole else Damaged(plain)
