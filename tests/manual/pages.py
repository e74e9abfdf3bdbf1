"""The manual's pages, taken apart into prose, blocks of code and command lines."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from session import REPOSITORY

PAGES = [
    REPOSITORY / "README.md",
    REPOSITORY / "SECURITY.md",
    *sorted(REPOSITORY.glob("docs/*.md")),
]
BLOCK = re.compile(r"^ *```(?P<language>\w*)\n(?P<code>.*?)^ *```$", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"(?<!`)(?P<ticks>`+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)", re.DOTALL)
# A quoted text, an operator, a comment, or a run of other characters.
SHELL_TOKEN = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|[^\s'"|&;()<>#])+|#.*|[|&;()<>\n]""")


@dataclass(frozen=True)
class Code:
    page: Path
    line: int
    text: str
    # None for code within a sentence.
    language: str | None

    def fault(self, what: str) -> str:
        return f"{self.page.relative_to(REPOSITORY)}:{self.line}: {what}"


def line_of(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1


def without(pattern: re.Pattern[str], text: str) -> str:
    """Every line keeps its number."""
    return pattern.sub(lambda found: "\n" * found[0].count("\n"), text)


def prose(page: Path) -> str:
    return without(BLOCK, page.read_text())


def blocks(page: Path) -> Iterator[Code]:
    for found in BLOCK.finditer(page.read_text()):
        yield Code(page, line_of(found), found["code"], found["language"])


def spans(page: Path) -> Iterator[Code]:
    for found in SPAN.finditer(prose(page)):
        yield Code(page, line_of(found), " ".join(found["code"].split()), None)


def typed() -> Iterator[Code]:
    """All that a reader might type into a shell or the TUI."""
    for page in PAGES:
        yield from spans(page)
        for block in blocks(page):
            if block.language == "sh":
                yield block
            elif not block.language:
                for number, line in enumerate(block.text.splitlines(), block.line + 1):
                    if line.startswith(("/", "$ ")):
                        yield Code(page, number, line.removeprefix("$ "), "")


def uses_of(program: str) -> Iterator[tuple[Code, list[str]]]:
    """Each command that runs the program, as its arguments with their quotes still on."""
    for code in typed():
        for words in _simple_commands(code.text):
            for at, word in enumerate(words):
                is_run = all("=" in it for it in words[:at]) or words[at - 1] == "--"
                if is_run and re.fullmatch(rf'"?(\S*target/\w+/)?{program}"?', word):
                    yield code, words[at + 1 :]


def unquoted(word: str) -> str:
    return "".join(shlex.split(word))


def _simple_commands(script: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in SHELL_TOKEN.findall(script.replace("\\\n", " ") + "\n"):
        if token[0] in "|&;()<>#\n" or token in {"{", "}"}:
            yield words
            words = []
        else:
            words.append(token)
