"""dflow's commands and options, read from what `--help` prints, so that nothing here can fall behind them."""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass
from enum import Enum, auto

# As in `  -o, --output OUT    What it does`. After a long spelling, the description may be on the next line.
OPTION = re.compile(r" +(?:(-\w), )?(--[\w-]+)(?: (\S+))?\s{2,}(\S.*)\n")
COMMAND = re.compile(r"^  (\w+) +(.+)$", re.MULTILINE)
HELP = re.compile(r"Usage: dflow \w+ ?(.*?)\n\n(.*?)\n\nOptions:\n(.*?)(?:\nJob flags:\n(.*))?", re.DOTALL)
PATH_NAMES = {"CHECKPOINT", "CHECKPOINTS", "DIR", "FILE", "OLD", "OUT", "SAMPLE"}


class Offer(Enum):
    """What a shell can offer for a value, besides words from a list."""

    NOTHING = auto()
    PATHS = auto()
    PIPELINES = auto()


@dataclass
class Option:
    letter: str | None
    name: str
    value: str | None
    help: str
    offer: Offer | list[str]

    @property
    def spellings(self) -> list[str]:
        return [self.letter, self.name] if self.letter else [self.name]


@dataclass
class Command:
    name: str
    summary: str
    operands: str
    description: str
    options: list[Option]
    job_flags: list[Option]
    offer: Offer | list[str]

    @property
    def all_options(self) -> list[Option]:
        own = {option.name for option in self.options}
        return self.options + [flag for flag in self.job_flags if flag.name not in own]


class Interface:
    def __init__(self, dflow: str) -> None:
        self.dflow = dflow
        self.version = self.ask("--version").strip()
        self.rules = re.findall(r"^([a-z-]+) +(?:error|warning)\b", self.ask("explain"), re.MULTILINE)
        self.commands = [self.read_command(*line) for line in COMMAND.findall(self.ask("--help"))]

    def ask(self, *arguments: str) -> str:
        return subprocess.check_output([self.dflow, *arguments], text=True)

    def offer_for(self, value: str) -> Offer | list[str]:
        if "|" in value:
            return value.split("|")
        if value == "RULE":
            return self.rules
        return Offer.PATHS if value in PATH_NAMES else Offer.NOTHING

    def read_options(self, text: str) -> list[Option]:
        if unread := OPTION.sub("", text):
            raise SystemExit(f"this part of a command's help is not a list of options:\n{unread}")
        return [
            Option(letter or None, name, value or None, description, self.offer_for(value))
            for letter, name, value, description in OPTION.findall(text)
        ]

    def read_command(self, name: str, summary: str) -> Command:
        parts = HELP.fullmatch(self.ask(name, "--help"))
        if not parts:
            raise SystemExit(f"`dflow {name} --help` does not have the form of the other commands' help")
        operands, description, options, job_flags = parts.groups("")
        first = operands.split(" ")[0].strip("[].")
        offer = Offer.PIPELINES if first in ("FILE", "PATH") else self.offer_for(first)
        return Command(
            name, summary, operands, description, self.read_options(options), self.read_options(job_flags), offer
        )
