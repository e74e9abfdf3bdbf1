"""The rows of a tree, as a model reads them in a result's text."""

import json
import re
from dataclasses import dataclass

QUOTED = r'"(?:[^"\\]|\\.)*"'
# Only these words tell where an unnamed row's role ends, as in `text area focused`.
STATE = (
    "password|focused|selected|checked|mixed|disabled|expanded|collapsed|modal|editable"
    "|read-only|clickable|more-above|more-below"
)
LINE = re.compile(r"(?:[+~] )?(?P<indent> *)\[\d+\]")
ROW = re.compile(
    rf"""\[(?P<index>\d+)\]
    (?P<role>(?:\ (?!(?:{STATE})\b|actions=)[\w.-]+)*)
    (?:\ (?P<name>{QUOTED}))?
    (?:\ =\ (?P<value>{QUOTED}))?
    (?:\ \(\d+\ characters\))?
    (?P<states>(?:\ (?!actions=)[\w-]+)*)
    (?:{QUOTED}|[^"[])*""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Row:
    index: int
    role: str
    """Empty where the text leaves it out, as for a table's cell or a sentence's later runs."""
    name: str
    value: str
    states: frozenset[str]
    depth: int
    """The indentation of its line."""
    line: int
    """The number of its line, which the cells of a table's row or a sentence's runs share."""

    @property
    def text(self) -> str:
        return self.name or self.value


def parse(text: str) -> list[Row]:
    """Every row of a whole tree; of a diff, those that were added or changed."""
    return [
        Row(
            index=int(row["index"]),
            role=row["role"].strip(),
            name=json.loads(row["name"] or '""'),
            value=json.loads(row["value"] or '""'),
            states=frozenset(row["states"].split()),
            depth=len(start["indent"]),
            line=number,
        )
        for number, line in enumerate(text.split("\n"))
        if (start := LINE.match(line))
        for row in ROW.finditer(line)
    ]
