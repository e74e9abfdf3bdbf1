"""Every `agent` command is one that the binary's help has, and every `make` target exists."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from pages import uses_of
from session import REPOSITORY, Account, new_account

# The first line of a session's content file, as docs/record.md gives it.
NO_COMMAND = ["content", "1"]
PLACEHOLDER = re.compile(r"[A-Z][A-Z-]*|…")


@dataclass(frozen=True)
class Help:
    subcommands: set[str]
    # Each flag, and whether it takes a value.
    flags: dict[str, bool]
    takes_arguments: bool


def agent_faults() -> Iterator[str]:
    with new_account() as account:
        help_of = cache(partial(_help, account))
        for code, words in uses_of("agent"):
            if words != NO_COMMAND and (fault := _fault(words, help_of)):
                yield code.fault(fault)


def make_faults() -> Iterator[str]:
    rules = re.findall(r"^(\w[\w -]*):(?!=)", (REPOSITORY / "Makefile").read_text(), re.MULTILINE)
    targets = " ".join(rules).split()
    for code, words in uses_of("make"):
        for word in words:
            if "=" not in word and not word.startswith("-") and word not in targets:
                yield code.fault(f"make has no target {word}")


def _fault(words: list[str], help_of: Callable[..., Help]) -> str | None:
    command = ["agent"]
    # A synopsis has brackets around what may be left out.
    rest = (word.strip("[]") for word in words)
    for word in rest:
        page, name = help_of(*command), " ".join(command)
        if re.match(r"--?\w", word):
            flag, joined, _ = word.partition("=")
            if flag not in page.flags:
                return f"{name} has no flag {flag}"
            if page.flags[flag] and not joined:
                next(rest, None)
        elif word in page.subcommands:
            command.append(word)
        elif page.subcommands:
            # A bare word would be taken as the first message, and so hide a mistake.
            if not (word[0] in "\"'" or PLACEHOLDER.fullmatch(word)):
                return f"{name} has no subcommand {word}"
        elif not page.takes_arguments:
            return f"{name} takes no argument {word}"
    return None


def _help(account: Account, *command: str) -> Help:
    text = account.output(*command, "--help")
    sections = dict(re.findall(r"^(\w+):\n((?: .*\n)+)", text, re.MULTILINE))
    options = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)( <)?", sections["Options"], re.MULTILINE)
    return Help(
        set(re.findall(r"^  (\w\S*)", sections.get("Commands", ""), re.MULTILINE)),
        {flag: bool(value) for *flags, value in options for flag in flags if flag},
        "Arguments" in sections,
    )
