"""The parts of each shell's completions that list commands, options and their values."""

from __future__ import annotations

import re
from shlex import quote

from interface import Command, Interface, Offer, Option


def plain(description: str) -> str:
    return description.replace("`", "")


def bash_offer(offer: Offer | list[str]) -> str:
    if isinstance(offer, list):
        return f"_dflow_words {' '.join(offer)}"
    return {Offer.NOTHING: ":", Offer.PATHS: "_dflow_paths ''", Offer.PIPELINES: "_dflow_paths '!*.dflow'"}[offer]


def bash_cases(command: Command) -> list[str]:
    name, options = command.name, command.all_options
    values = [
        ("|".join(f"{name},{spelling},*" for spelling in option.spellings), option.offer)
        for option in options
        if option.value
    ]
    cases = [*values, (f"{name},*,-*", [option.name for option in options]), (f"{name},*", command.offer)]
    return [f"    {pattern}) {bash_offer(offer)} ;;" for pattern, offer in cases]


def bash(interface: Interface) -> dict[str, str]:
    return {
        "commands": " ".join(command.name for command in interface.commands),
        "cases": "\n".join(case for command in interface.commands for case in bash_cases(command)),
    }


def zsh_offer(offer: Offer | list[str]) -> str:
    if isinstance(offer, list):
        return f"({' '.join(offer)})"
    return {Offer.NOTHING: " ", Offer.PATHS: "_files", Offer.PIPELINES: '_files -g "*.dflow(-.)"'}[offer]


def zsh_option(option: Option, spelling: str) -> str:
    description = re.sub(r"[][\\]", r"\\\g<0>", plain(option.help))
    repeats = "*" if "may be repeated" in option.help else ""
    if not option.value:
        return f"{spelling}[{description}]"
    attaches = "=" if spelling == option.name else ""
    value_name = option.value.replace(":", r"\:")
    return f"{repeats}{spelling}{attaches}[{description}]:{value_name}:{zsh_offer(option.offer)}"


def zsh_case(command: Command) -> str:
    specs = [zsh_option(option, spelling) for option in command.all_options for spelling in option.spellings]
    specs.append(f"*:argument:{zsh_offer(command.offer)}")
    return " \\\n      ".join([f"    {command.name}) _arguments", *map(quote, specs)]) + " ;;"


def zsh(interface: Interface) -> dict[str, str]:
    described = (quote(f"{command.name}:{plain(command.summary)}") for command in interface.commands)
    return {"commands": "\n    ".join(described), "cases": "\n".join(map(zsh_case, interface.commands))}


def fish_offer(offer: Offer | list[str]) -> str:
    if isinstance(offer, list):
        return f"-f -a '{' '.join(offer)}'"
    return {Offer.NOTHING: "-f", Offer.PATHS: "-F", Offer.PIPELINES: "-f -a '(__dflow_pipelines)'"}[offer]


def fish_option(option: Option) -> str:
    letter = f"-s {option.letter[1:]} " if option.letter else ""
    value = f"-r {fish_offer(option.offer)} " if option.value else ""
    return f"{letter}-l {option.name[2:]} {value}-d {quote(plain(option.help))}"


def fish_lines(command: Command) -> list[str]:
    within = [fish_offer(command.offer), *map(fish_option, command.all_options)]
    return [
        f"complete -c dflow -n __dflow_needs_command -f -a {command.name} -d {quote(plain(command.summary))}",
        *(f"complete -c dflow -n '__dflow_runs {command.name}' {line}" for line in within),
    ]


def fish(interface: Interface) -> dict[str, str]:
    return {"commands": "\n".join(line for command in interface.commands for line in fish_lines(command))}
