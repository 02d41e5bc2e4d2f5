"""The parts of the man page that describe commands and options."""

import os
import re
import time

from interface import Command, Interface, Option


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-")
    text = re.sub(r"`([^`]+)`", r"\\fB\1\\fR", text)
    return re.sub(r"^(?=[.'])", r"\\&", text, flags=re.MULTILINE)


def describe_option(option: Option) -> str:
    spellings = ", ".join(rf"\fB{roff(spelling)}\fR" for spelling in option.spellings)
    value = rf" \fI{roff(option.value)}\fR" if option.value else ""
    return f".TP\n{spellings}{value}\n{roff(option.help)}."


def describe_command(command: Command) -> str:
    heading = f".SS dflow {command.name} {roff(command.operands)}".rstrip()
    options = [describe_option(option) for option in command.options if option.name != "--help"]
    return "\n".join([heading, roff(command.description), *options])


def parts(interface: Interface) -> dict[str, str]:
    built = time.gmtime(int(os.environ.get("SOURCE_DATE_EPOCH", time.time())))
    return {
        "date": time.strftime("%Y-%m-%d", built),
        "version": interface.version,
        "commands": "\n".join(map(describe_command, interface.commands)),
        "job_flags": "\n".join(describe_option(flag) for command in interface.commands for flag in command.job_flags),
    }
