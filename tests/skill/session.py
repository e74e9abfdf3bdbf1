"""A session that shares a private desktop, in folders of its own. tests/clients uses it too."""

import os
import re
import subprocess
import sys
import tempfile
import termios
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
CONFIG = """\
[computer]
enabled = true
unattended = true
desktop = "private"
"""
PATIENCE_SECONDS = 90
ESCAPE_SEQUENCES = re.compile(r"(?:\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07]*\x07|\s)+")


@dataclass(frozen=True)
class Account:
    """A user who has `agent` on the PATH, and nothing of the person's who runs the test."""

    home: Path
    work: Path
    programs: Path
    env: dict[str, str]

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.work,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
            timeout=2 * PATIENCE_SECONDS,
        )

    def output(self, *command: str) -> str:
        done = self.run(*command)
        assert done.returncode == 0, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
        return done.stdout


@contextmanager
def new_account() -> Iterator[Account]:
    binary = Path(os.environ.get("AGENT_BIN", REPOSITORY / "target/debug/agent")).absolute()
    if not binary.is_file():
        sys.exit(f"{binary} is missing: build it, or set AGENT_BIN")
    with tempfile.TemporaryDirectory(prefix="agent-") as folder:
        root = Path(folder)
        for name in "agent", "user", "work", "bin", "tmp":
            (root / name).mkdir(mode=0o700)
        (root / "agent/config.toml").write_text(CONFIG)
        (root / "bin/agent").symlink_to(binary)
        # Compiling a plugin takes seconds in a debug build, so all homes share the result.
        cache = binary.with_name("test-cache")
        cache.mkdir(mode=0o700, exist_ok=True)
        (root / "agent/cache").symlink_to(cache)
        env = {
            "AGENT_HOME": str(root / "agent"),
            "HOME": str(root / "user"),
            "TMPDIR": str(root / "tmp"),
            "PATH": f"{root / 'bin'}:/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        yield Account(root / "user", root / "work", root / "bin", env)


@contextmanager
def sharing(account: Account) -> Iterator[None]:
    """Keeps `agent --share` running, from the moment that it takes calls."""
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (40, 100))
    shown: deque[int] = deque(maxlen=8192)
    threading.Thread(target=_drain, args=[screen, shown], daemon=True).start()
    # With a controlling terminal, the TUI also ends if this program is killed.
    tui = subprocess.Popen(
        ["setsid", "--ctty", "agent", "--share"],
        cwd=account.work,
        env=account.env | {"AGENT_PICTURES": "off"},
        **dict.fromkeys(["stdin", "stdout", "stderr"], terminal),
    )
    os.close(terminal)

    def call() -> subprocess.CompletedProcess[str]:
        return account.run("agent", "computer", "tool", "call", "--name", "apps")

    def takes_calls() -> bool:
        assert tui.poll() is None, f"agent ended. It showed: {_plain(shown)}"
        return call().returncode == 0

    try:
        assert comes_true(takes_calls), f"{call().stderr}agent showed: {_plain(shown)}"
        yield
    finally:
        tui.terminate()
        with suppress(subprocess.TimeoutExpired):
            tui.wait(timeout=10)
        tui.kill()
        tui.wait()


def comes_true(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def _drain(screen: int, shown: deque[int]) -> None:
    """A TUI blocks on a terminal that nobody reads."""
    with suppress(OSError):
        while output := os.read(screen, 1 << 16):
            shown.extend(output)
    os.close(screen)


def _plain(shown: deque[int]) -> str:
    return ESCAPE_SEQUENCES.sub(" ", bytes(shown).decode(errors="replace"))
