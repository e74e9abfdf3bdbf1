"""Runs inside the sandbox, and drives the persistent shell as `agent` does on its own machine.

The plugin appends a call of `main` with one order. Carrying an order out twice does no more than
carrying it out once. A command's progress is kept in FOLDER/N.json, which the plugin downloads.
"""

from __future__ import annotations

import base64
import contextlib
import fcntl
import glob
import json
import os
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

START = 'source "$1/shell.sh"; eval "$__agent_loop"'
MARK = "AGENT_SHELL"
FIRST_WAIT = 0.5
REPORT_EVERY = 0.2
GRACE = 0.5
CHUNK = 1 << 16


def main(order: dict) -> None:
    shell = Shell(Path("/tmp", "agent-" + order["shell"]))
    if order["action"] == "close":
        shell.close()
        return
    shell.folder.mkdir(mode=0o700, exist_ok=True)
    job = Job(shell, order["number"])
    if order["action"] == "stop":
        job.file("stop").touch()
    if job.claim():
        job.report(ending="stopped" if order["action"] == "stop" else None)
        if order["action"] == "start":
            detach(lambda: job.work(order["command"]))
    # Most commands end at once, and then the plugin's first look finds the result.
    wait_until(job.file("done").exists, FIRST_WAIT)


class NoWorkspaceError(OSError):
    """Nothing has run."""


class Shell:
    """The bash that serves one conversation, and every process that came from it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def pipe(self, name: str) -> int:
        with contextlib.suppress(FileExistsError):
            os.mkfifo(self.folder / name)
        return os.open(self.folder / name, os.O_RDWR)

    def running(self) -> int | None:
        with contextlib.suppress(OSError, ValueError):
            pid = int((self.folder / "pid").read_text())
            return pid if family(pid) else None
        return None

    def start(self, command: dict) -> int:
        workspace = command["workspace"]
        if not os.path.isdir(workspace):
            raise NoWorkspaceError(f"{workspace} is not a directory; change shell.workspace")
        (self.folder / "shell.sh").write_text(command["program"])
        detach(lambda: self.keep(workspace))
        wait_until(self.running, 10)
        pid = self.running()
        if pid is None:
            raise OSError("bash did not start in the sandbox; check that it runs image 1.11.0")
        return pid

    def keep(self, workspace: str) -> None:
        """Stays as bash's parent, since only that learns the status of a command like `exit 3`."""
        statuses = self.pipe("statuses")
        bash = subprocess.Popen(
            ["bash", "--norc", "-c", START, "bash", str(self.folder)],
            stdin=self.pipe("calls"),
            stdout=statuses,
            cwd=workspace,
            env={**os.environ, "BASH_ENV": "", MARK: self.folder.name},
            start_new_session=True,
        )
        (self.folder / f"{bash.pid}.session").touch()
        (self.folder / "pid").write_text(str(bash.pid))
        status = bash.wait()
        os.write(statuses, b"%d\n" % (status if status >= 0 else 128 - status))

    def members(self) -> dict[int, int]:
        """The parent of each process that came from this shell."""
        sessions = {int(path.stem) for path in self.folder.glob("*.session")}
        mark = f"{MARK}={self.folder.name}".encode()
        found = {}
        for pid in process_ids():
            with contextlib.suppress(OSError, TypeError):
                parent, session = family(pid)
                if session in sessions or mark in Path(f"/proc/{pid}/environ").read_bytes():
                    found[pid] = parent
        return found

    def end(self, spared: set[int]) -> None:
        """Ends its processes, but for those in `spared` and what they started."""

        def is_spared(pid: int, parents: dict[int, int]) -> bool:
            return pid in parents and (pid in spared or is_spared(parents[pid], parents))

        def signal_all(number: int) -> int:
            parents = self.members()
            chosen = [pid for pid in parents if not is_spared(pid, parents)]
            for pid in chosen:
                with contextlib.suppress(OSError):
                    os.kill(pid, number)
            return len(chosen)

        signal_all(signal.SIGTERM)
        wait_until(lambda: not signal_all(signal.SIGCONT), GRACE)
        wait_until(lambda: not signal_all(signal.SIGKILL), 2)

    def scripts(self) -> Iterator[tuple[int, str]]:
        for path in glob.glob(f"{self.folder}-*.py"):
            yield int(path.split("-")[-2]), path

    def close(self) -> None:
        self.end(spared=set())
        shutil.rmtree(self.folder, ignore_errors=True)
        for _, path in self.scripts():
            os.unlink(path)


class Job:
    """One command."""

    def __init__(self, shell: Shell, number: int) -> None:
        self.shell = shell
        self.number = number
        self.fresh = not (shell.folder / "shell.sh").exists()
        self.start = self.end = b""
        self.omitted = 0

    def file(self, kind: str) -> Path:
        return self.shell.folder / f"{self.number}.{kind}"

    def claim(self) -> bool:
        try:
            self.file("claimed").touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def report(self, ending: int | str | None, problem: Exception | None = None) -> None:
        start, end = (base64.b64encode(part).decode() for part in (self.start, self.end))
        report = {"start": start, "omitted": self.omitted, "end": end, "fresh": self.fresh}
        if problem:
            report.update(problem=str(problem), unrun=isinstance(problem, NoWorkspaceError))
        self.file("draft").write_text(json.dumps(dict(report, ending=ending)))
        self.file("draft").rename(self.file("json"))
        if ending is not None or problem:
            self.file("done").touch()

    def keep(self, chunk: bytes, limit: int) -> None:
        half = limit // 2
        room = half - len(self.start)
        self.start += chunk[:room]
        self.end += chunk[room:]
        excess = max(0, len(self.end) - half)
        self.end = self.end[excess:]
        self.omitted += excess

    def work(self, command: dict) -> None:
        try:
            with open(self.shell.folder / "turn", "w") as turn:
                self.dismiss_earlier()
                fcntl.flock(turn, fcntl.LOCK_EX)
                output = self.run(command)
        except (OSError, ValueError) as error:
            self.report(None, problem=error)
            return
        # A background job may print on, and must neither block nor die of a broken pipe.
        os.set_blocking(output, True)
        while os.read(output, CHUNK):
            pass

    def dismiss_earlier(self) -> None:
        """An earlier command still runs only if `agent` gave up on it. Its marker stays."""
        for number, script in self.shell.scripts():
            if number < self.number:
                earlier = Job(self.shell, number)
                earlier.file("stop").touch()
                for path in (Path(script), earlier.file("json")):
                    path.unlink(missing_ok=True)

    def run(self, command: dict) -> int:
        """Reports how the command ended, and gives the pipe that it printed to."""
        calls, statuses = self.shell.pipe("calls"), self.shell.pipe("statuses")
        bash = self.shell.running() or self.shell.start(command)
        while select.select([statuses], [], [], 0)[0]:
            os.read(statuses, CHUNK)
        self.file("sh").write_bytes(command["text"].encode())
        own_end = self.shell.pipe(self.file("out").name)
        output = os.open(self.file("out"), os.O_RDONLY | os.O_NONBLOCK)
        older = set(process_ids()) - {bash}

        ending = "stopped"
        if not self.file("stop").exists():
            os.write(calls, b"%d\n" % self.number)
            ending = self.follow(command, output, statuses)
        if isinstance(ending, str):
            # The shell goes first and at once, or it would move on to its next step.
            with contextlib.suppress(OSError):
                os.kill(bash, signal.SIGKILL)
            self.shell.end(spared=older)
            select.select([statuses], [], [], 2)
        with contextlib.suppress(BlockingIOError):
            self.keep(os.read(output, 16 * CHUNK), command["max_output"])
        for descriptor in (own_end, calls, statuses):
            os.close(descriptor)
        for kind in ("sh", "out"):
            self.file(kind).unlink()
        self.report(ending)
        return output

    def follow(self, command: dict, output: int, statuses: int) -> int | str:
        reported = time.monotonic()
        deadline = reported + command["timeout"]
        while True:
            ready = select.select([output, statuses], [], [], 0.02)[0]
            if statuses in ready:
                return int(os.read(statuses, CHUNK).split()[0])
            if ready:
                self.keep(os.read(output, CHUNK), command["max_output"])
            now = time.monotonic()
            if now >= deadline:
                return "timed-out"
            if now >= reported + REPORT_EVERY:
                if self.file("stop").exists():
                    return "stopped"
                self.report(None)
                reported = now


def detach(work: Callable[[], None]) -> None:
    """Does `work` in a process that has nothing to do with the server's terminal."""
    if os.fork():
        return
    try:
        os.setsid()
        null = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(null, stream)
        os.closerange(3, 1024)
        # `pkill python` is how a model often ends its own server.
        signal.signal(signal.SIGTERM, lambda *_: None)
        with contextlib.suppress(OSError):
            Path("/proc/self/comm").write_text("agent-runner")
        work()
    finally:
        os._exit(0)


def wait_until(holds: Callable[[], object], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.003)


def process_ids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def family(pid: int) -> tuple[int, int] | None:
    """The parent and the session of a live process."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].split()
    except OSError:
        return None
    return (int(fields[1]), int(fields[3])) if fields and fields[0] != b"Z" else None
