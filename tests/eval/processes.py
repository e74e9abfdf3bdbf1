"""Ends everything that this process started, however it has detached since.

As a program, it runs a command and does that once the command ends or its own input closes. Input
also closes when the parent is killed, which leaves the parent no time to clean up.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
PR_SET_CHILD_SUBREAPER = 36
SECONDS_TO_EXIT = 3


def adopt_orphans() -> None:
    """Keeps a process among the descendants when its parent has ended."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "cannot adopt orphans")


def descendants(ancestor: int) -> list[int]:
    children = defaultdict(list)
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            after_name = Path("/proc", pid, "stat").read_bytes().rpartition(b")")[2]
            children[int(after_name.split()[1])].append(int(pid))
    found = children[ancestor]
    for pid in found:
        found.extend(children[pid])
    return found


def end_descendants() -> None:
    # Asked politely, a display server removes its socket and lock file.
    _signal_all(signal.SIGTERM)
    deadline = time.monotonic() + SECONDS_TO_EXIT
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG) == (0, 0):
                if time.monotonic() > deadline:
                    _signal_all(signal.SIGKILL)
                time.sleep(0.02)


def _signal_all(number: int) -> None:
    for pid in descendants(os.getpid()):
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def _keep(command: list[str]) -> None:
    adopt_orphans()
    try:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        select.select([sys.stdin, os.pidfd_open(child.pid)], [], [])
    finally:
        end_descendants()


if __name__ == "__main__":
    _keep(sys.argv[1:])
