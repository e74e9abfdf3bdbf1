"""`agent` as another program meets it: a sharing TUI behind `agent mcp`, gate and record on."""

import json
import os
import re
import subprocess
import tempfile
import termios
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from client import Client

BROWSER = Path(__file__).resolve().parents[1] / "rigs/offline-chromium"
START_SECONDS = 90
ESCAPE_SEQUENCES = re.compile(r"(?:\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07]*\x07|\s)+")


def config(desktop: str) -> str:
    """Settings that grant this desktop in advance."""
    return f"""\
[computer]
enabled = true
unattended = true
desktop = "{desktop}"

[browser]
program = {json.dumps(str(BROWSER), ensure_ascii=False)}
"""


CONFIG = config("browser")


@contextmanager
def running(binary: Path) -> Iterator[Client]:
    """Gives a client of a new session, once that shares its browser."""
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="miniwob-")))
        place = {"env": prepare(root, binary), "cwd": root / "work"}
        tui, screen = stack.enter_context(in_terminal([binary, "--share"], **place))
        pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
        server = stack.enter_context(_process([binary, "mcp"], **pipes, **place))
        client = Client(server.stdin, server.stdout)

        deadline = time.monotonic() + START_SECONDS
        while (result := client.call({"action": "windows"})).failed:
            time.sleep(0.2)
            if tui.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"agent did not start: {result.text}\nIt showed: {screen()}")
        yield client


@contextmanager
def in_terminal(
    command: list[str | Path], **place: Any
) -> Iterator[tuple[subprocess.Popen[bytes], Callable[[], str]]]:
    """Runs the TUI in a pseudo-terminal. Gives it, and a way to get the text that it last drew."""
    with _terminal() as (terminal, shown):
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
        # With a controlling terminal, the TUI also ends if this program is killed.
        with _process(["setsid", "--ctty", *command], **streams, **place) as tui:
            yield tui, lambda: ESCAPE_SEQUENCES.sub(" ", bytes(shown).decode(errors="replace"))


def prepare(root: Path, binary: Path, settings: str = CONFIG) -> dict[str, str]:
    """Makes the folders, and gives an environment with nothing of the person's."""
    for name in "home", "user", "work", "tmp":
        (root / name).mkdir(mode=0o700)
    (root / "home/config.toml").write_text(settings)
    # Compiling a plugin takes seconds in a debug build, so all homes share the result.
    cache = binary.with_name("test-cache")
    cache.mkdir(mode=0o700, exist_ok=True)
    (root / "home/cache").symlink_to(cache)
    return {
        "AGENT_HOME": str(root / "home"),
        "HOME": str(root / "user"),
        "TMPDIR": str(root / "tmp"),
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "TERM": "xterm-256color",
        "AGENT_PICTURES": "off",
    }


_prepare = prepare


@contextmanager
def _terminal() -> Iterator[tuple[int, deque[int]]]:
    """Gives a pseudo-terminal and the latest bytes that were written to it."""
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (40, 100))
    shown: deque[int] = deque(maxlen=8192)

    # A TUI blocks on a terminal that nobody reads.
    def drain() -> None:
        with suppress(OSError):
            while output := os.read(screen, 1 << 16):
                shown.extend(output)
        os.close(screen)

    threading.Thread(target=drain, daemon=True).start()
    try:
        yield terminal, shown
    finally:
        os.close(terminal)


@contextmanager
def _process(command: list[str | Path], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout=10)
        process.kill()
        process.wait()
