"""The TUI in a pseudo-terminal of tmux, which can say what is on its screen."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from session import Account, comes_true

# As docs/tutorial.md has it.
TMUX = ("tmux", "-L", "tutorial")


@dataclass(frozen=True)
class Terminal:
    account: Account

    def tmux(self, *command: str) -> str:
        return self.account.output(*TMUX, *command)

    def screen(self) -> str:
        """It is empty while no TUI runs."""
        return self.account.run(*TMUX, "capture-pane", "-p").stdout

    def wait_for(self, text: str) -> str:
        assert comes_true(lambda: text in self.screen()), f"no {text!r} in:\n{self.screen()}"
        return self.screen()

    def enter(self, line: str) -> None:
        self.tmux("send-keys", "-l", line)
        self.tmux("send-keys", "Enter")

    def confirm(self) -> None:
        self.wait_for("Enter cancels")
        self.tmux("send-keys", "Tab")
        self.wait_for("Enter confirms")
        self.tmux("send-keys", "Enter")
        assert comes_true(lambda: "Enter confirms" not in self.screen()), self.screen()

    def end_tui(self) -> None:
        """It waits, since the TUI's browser writes to the home until it has ended."""
        for pid in self.account.run(*TMUX, "list-panes", "-F", "#{pane_pid}").stdout.split():
            with suppress(ProcessLookupError):
                os.killpg(int(pid), signal.SIGTERM)
        comes_true(lambda: not self.screen())


@contextmanager
def new_terminal(account: Account) -> Iterator[Terminal]:
    """A tmux server of the account's own, with no session. It ends if this program is killed."""
    account.env["TMUX_TMPDIR"] = account.env["TMPDIR"]
    server = subprocess.Popen(
        ["setpriv", "--pdeathsig", "TERM", *TMUX, "-f", "/dev/null", "-D"],
        cwd=account.work,
        env=account.env,
        stdin=subprocess.DEVNULL,
    )
    terminal = Terminal(account)
    try:
        assert comes_true(lambda: account.run(*TMUX, "list-sessions").returncode == 0)
        yield terminal
    finally:
        terminal.end_tui()
        server.terminate()
        server.wait()
