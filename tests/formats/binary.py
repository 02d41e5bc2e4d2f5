"""What the tests of binary formats share."""

import json
import os
from decimal import Decimal
from pathlib import Path

from workspace import DFLOW, Workspace

SHELL = str(Path(DFLOW).parents[1] / "tests/message_shell")


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def rows_of(text):
    return [json.loads(line, parse_float=Decimal) for line in text.split("\n") if line]


def iso(moment):
    precision = "microseconds" if moment.microsecond % 1000 else "milliseconds" if moment.microsecond else "seconds"
    return moment.isoformat(timespec=precision).replace("+00:00", "Z")


class Binary(Workspace):
    maxDiff = 2000

    def build(self, text):
        self.put("job.dflow", text)
        self.dflow("build", "job.dflow", "-o", "job", DFLOW_CFLAGS=os.environ.get("DFLOW_CFLAGS", "-O0"))

    def run_job(self, *arguments, status=0, says="", **environment):
        return self.finish(self.start("./job", *arguments, **environment), status, says)

    def ask(self, arguments, messages, status=0, says=""):
        """Decodes each that is bytes, and encodes each other."""
        lines = (f"< {each.hex()}\n" if isinstance(each, bytes) else f"> {json.dumps(each)}\n" for each in messages)
        return self.finish(self.start(SHELL, *arguments), status, says, "".join(lines).encode()).split("\n")[:-1]

    def assert_same(self, found, expected):
        """As assertEqual, which is slow to report on long lists."""
        for one, other in zip(found, expected):
            self.assertEqual(one, other)
        self.assertEqual(len(found), len(expected))
