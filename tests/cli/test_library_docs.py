import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/library.md").read_text()


class LibraryDocs(unittest.TestCase):
    def test_the_page_is_current(self):
        made = subprocess.check_output([sys.executable, ROOT / "scripts/library-docs"], text=True)
        self.assertEqual(PAGE, made, "run: scripts/library-docs > docs/library.md")

    def test_every_public_name_is_documented(self):
        library = "".join(path.read_text() for path in (ROOT / "stdlib").glob("*.dflow"))
        declared = re.findall(r"(?m)^(?:extern fn|fn|aggregator) ([a-z]\w*)", library)
        self.assertEqual(set(re.findall(r"(?m)^### `(\w+)`", PAGE)), set(declared))
