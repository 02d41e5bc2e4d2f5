"""Damaged copies of the project's own pipelines, with requests at random places. LSP_SEEDS=FIRST-LAST runs others."""

import os
import random
import re
from pathlib import Path

from editor import Editor, Refused, edited, index_of, position_after

PROJECT = Path(__file__).resolve().parents[2]
FILES = sorted(path for folder in ("examples", "tests/language") for path in (PROJECT / folder).rglob("*.dflow"))
PIECES = [*'(){}[].,:=<>"`@\\\n\r\0é😀\ud800', "|>", "${", "=>", "?.", "...", " fn ", " if ", "\nlet ", "//", "1e999"]
REQUEST_FAILED = -32803


def damage(text, chance):
    for _ in range(chance.choice([0, 1, 1, 2, 8])):
        at = chance.randint(0, len(text))
        end = at + chance.choice([1, 3, 20])
        text = chance.choice(
            [text[:at], text[:at] + text[end:], text[:at] + chance.choice(PIECES) + text[at:], text[:end] + text[at:]]
        )
    return text


class Trial(Editor):
    def try_request(self, method, text, position, uri):
        try:
            result = self.at(method, position, uri, newName="renamed_")
        except Refused as refusal:
            self.assertEqual((refusal.code, method), (REQUEST_FAILED, "rename"), refusal)
            return False
        if method == "rename":
            rules = sorted(each["code"] for each in self.findings(uri))
            self.change(edited(text, result["changes"][uri]), uri)
            if len(result["changes"]) == 1 and not {"syntax", "duplicate-name"} & set(rules):
                self.assertEqual(sorted(each["code"] for each in self.findings(uri)), rules)
        return bool(result)

    def try_seed(self, seed):
        chance = random.Random(seed)
        path = chance.choice(FILES)
        text, uri = damage(path.read_bytes().decode(errors="replace"), chance), path.as_uri()
        self.open(text, uri)
        for finding in self.findings(uri):
            self.assertIn("code", finding, finding["message"])
            self.assertLessEqual(index_of(text, finding["range"]["end"]), len(text))
        self.assertEqual(re.sub(r"\s", "", edited(text, self.format(uri))), re.sub(r"\s", "", text))
        places = [word.end() for word in re.finditer(r"//.*|\w+|\.|\|", text) if word[0][0] != "/"] + [len(text)]
        answered = {
            method
            for method in ("hover", "definition", "completion", "completion", "rename")
            if self.try_request(method, text, position_after(text[: chance.choice(places)]), uri)
        }
        self.close(uri)
        return answered

    def test_every_request_is_answered(self):
        first, last = map(int, os.environ.get("LSP_SEEDS", "1-40").split("-"))
        answered = set()
        for seed in range(first, last + 1):
            with self.subTest(seed=seed):
                answered |= self.try_seed(seed)
        self.assertEqual(answered, {"hover", "definition", "completion", "rename"})
