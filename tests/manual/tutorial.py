"""Follows docs/tutorial.md with no key, taking every command from the page.

A block of shell commands is run, and a block of slash commands is entered in the TUI. Any other
block has to show in what the last of those printed, or on the TUI's screen.
"""

import os
import re
import signal
import socket
import subprocess
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pages import blocks
from session import REPOSITORY, Account, comes_true, new_account
from terminal import Terminal, new_terminal

PAGE = REPOSITORY / "docs/tutorial.md"
SHOP_PORT = re.compile(r"\b8000\b")
STATUS = re.compile(r"^the status is (\d+)$", re.MULTILINE)
REFUSED = 3
# How each slash command starts, whether it asks first, and what shows once it is done.
SLASH_COMMANDS = [
    ("/computer on browser", True, "computer on · browser"),
    ("/computer on private", True, "computer on · private"),
    ("/computer share", True, "· shared ·"),
    ("/computer watch", False, "Watch here"),
    ("/computer rules", False, "Rule: "),
    ("/computer off", False, "turned it off"),
    ("/reload", False, "read again"),
    ("/flow run", False, "The flow is done"),
]


@dataclass
class Reader:
    terminal: Terminal
    shell: subprocess.Popen[str]
    printed: Path
    # All that the reader saw during the last block of commands.
    seen: str = ""
    statuses: list[int] = field(default_factory=list)

    def run(self, script: str) -> None:
        assert self.shell.stdin
        self.seen = ""
        self.printed.write_text("")
        self.shell.stdin.write(f'status=0\n{script}echo "the status is $status"\n')
        self.shell.stdin.flush()
        assert comes_true(self._has_run), f"it did not end:\n{self.printed.read_text()}"
        self.seen += self.printed.read_text()
        status = int(STATUS.findall(self.seen)[-1])
        assert status in {0, REFUSED}, f"its status is {status}:\n{self.seen}"
        self.statuses.append(status)
        if "new-session" in script:
            self.terminal.wait_for("type / for commands")

    def enter(self, line: str) -> None:
        self.terminal.enter(line)
        if line == "/quit":
            self.terminal.confirm()
            assert comes_true(lambda: not self.terminal.screen()), self.terminal.screen()
            return
        known = [row for row in SLASH_COMMANDS if line.startswith(row[0])]
        assert known, f"add {line} to SLASH_COMMANDS"
        [(_, asks, done)] = known
        if asks:
            self.terminal.confirm()
        assert comes_true(lambda: done in self._screen_after_approving()), self.terminal.screen()
        self.seen = self.terminal.screen()

    def expect(self, shown: str) -> None:
        """Numbers may differ, and `…` stands for any text."""
        for line in filter(None, shown.splitlines()):
            pattern = ".*".join(re.escape(_general(part)) for part in line.strip().split("…"))
            assert re.search(pattern, _general(self.seen)), f"no {line!r} in:\n{self.seen}"

    def _screen_after_approving(self) -> str:
        if "Allow this action?" in (screen := self.terminal.screen()):
            self.seen += screen
            self.terminal.confirm()
        return screen

    def _has_run(self) -> bool:
        self._screen_after_approving()
        return bool(STATUS.search(self.printed.read_text()))


def faults() -> Iterator[str]:
    _install, *steps = blocks(PAGE)
    port = _free_port()
    with new_account() as account, _new_reader(account) as reader:
        # A newcomer has no settings.
        Path(account.output("agent", "config", "path").strip()).unlink()
        for step in steps:
            text = SHOP_PORT.sub(port, step.text)
            try:
                if step.language == "sh":
                    reader.run(text)
                elif text.startswith("/"):
                    for line in text.splitlines():
                        reader.enter(line)
                else:
                    reader.expect(text)
            except AssertionError as error:
                yield step.fault(str(error))
                return
        yield from _undone(account.work / "fruit", reader.statuses)


def _undone(folder: Path, statuses: list[int]) -> Iterator[str]:
    """Judges the work by what the shop and Calc received, and not by the tool's replies."""
    log = (folder / "shop.log").read_text()
    if log.count("/thanks.html?crates=3 ") != 1:
        yield "the shop did not get the first order exactly once"
    if any(log.count(f"/thanks.html?crates={crates} ") != 1 for crates in (12, 40)):
        yield "the flow did not place each of its orders once"
    sheet = folder / "stock.ods"
    if not sheet.exists() or 'value="8"' not in zipfile.Path(sheet, "content.xml").read_text():
        yield "no sheet was saved with the total"
    if statuses.count(REFUSED) != 1:
        yield f"only the rule should refuse a call, and the statuses were {statuses}"


@contextmanager
def _new_reader(account: Account) -> Iterator[Reader]:
    printed = account.home / "printed.txt"
    with new_terminal(account) as terminal, printed.open("a") as output:
        shell = subprocess.Popen(
            ["bash"],
            cwd=account.work,
            env=account.env,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            text=True,
            start_new_session=True,
        )
        try:
            assert shell.stdin
            shell.stdin.write("set -o pipefail; trap 'status=$?' ERR; trap 'kill 0' EXIT\n")
            yield Reader(terminal, shell, printed)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)
            shell.wait()


def _general(text: str) -> str:
    """Without the numbers that name events, frames, processes, elements and times."""
    return re.sub(r"(?<=[#\[])\d+|(?<=id=)f?\d+|\d\d:\d\d:\d\d", "0", text)


def _free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])
