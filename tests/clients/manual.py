"""The lines that docs/sharing.md tells a client's user to enter."""

import re

from session import REPOSITORY


def blocks(language: str) -> list[str]:
    page = (REPOSITORY / "docs/sharing.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)


def settings(language: str) -> str:
    [block] = blocks(language)
    return block


def command(start: str) -> str:
    [line] = [line for line in "".join(blocks("sh")).splitlines() if line.startswith(start)]
    return line
