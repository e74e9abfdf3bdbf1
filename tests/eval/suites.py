"""Sets a task of either suite up, and gets its verdict."""

import fcntl
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pages
import processes
from player import REWARD_SECONDS
from server import TaskServer

ROOT = Path(__file__).resolve().parents[2]
LAST_LINE_OF_OFFER = "To have the work checked: touch "
OFFER = re.compile(
    rf"^Instruction: (.*?)\n\nStart agent with [^\n]*\n\n(.*)^{LAST_LINE_OF_OFFER}([^\n]*)",
    re.DOTALL | re.MULTILINE,
)
# The page's own timer is to run out only after the limit on time has.
TIMER_MARGIN_SECONDS = 300


class TaskBroken(Exception):
    """The task could not be set up, run or judged, which says nothing about the model."""


@dataclass(frozen=True)
class Verdict:
    passed: bool
    why: str


@dataclass(frozen=True)
class Task:
    instruction: str
    desktop: str
    """The value of `computer.desktop`."""
    variables: dict[str, str]
    judge: Callable[[], Verdict]


class Suites:
    def __init__(self, runner: Path) -> None:
        self._runner = runner
        self._pages = pages.fetch()

    def names(self) -> list[str]:
        listed = subprocess.check_output([self._runner, "--all", "--list"], text=True)
        apps = [f"apps/{line.removesuffix(': test')}" for line in listed.splitlines()]
        return apps + [f"miniwob/{name}" for name in pages.task_names(self._pages)]

    def set_up(
        self, name: str, seed: int, seconds: int
    ) -> AbstractContextManager[Task]:
        suite, _, task = name.partition("/")
        return (
            self._in_apps(task)
            if suite == "apps"
            else self._on_page(task, seed, seconds)
        )

    @contextmanager
    def _on_page(self, name: str, seed: int, seconds: int) -> Iterator[Task]:
        with TaskServer(self._pages) as server:
            episode = server.new_episode(name, seed, seconds + TIMER_MARGIN_SECONDS)

            def judge() -> Verdict:
                if (reward := episode.first_reward(REWARD_SECONDS)) is None:
                    return Verdict(False, "the page gave no reward")
                reason = f": {reward.reason}" if reward.reason else ""
                return Verdict(reward.raw > 0, f"reward {reward.raw:g}{reason}")

            instruction = (
                f"Open {episode.url} and do what the top of the page asks. "
                "You have one try, which is over when the page shows START."
            )
            yield Task(instruction, "browser", {}, judge)

    @contextmanager
    def _in_apps(self, name: str) -> Iterator[Task]:
        with _sole_player_of(name), self._playing(name) as runner:
            said = ""
            for line in runner.stdout:
                said += line
                if line.startswith(LAST_LINE_OF_OFFER):
                    break
            if not (offer := OFFER.search(said)):
                raise TaskBroken(f"the task was not set up: {said.strip()}")
            instruction, script, done = offer.groups()
            exports = (
                word.partition("=") for word in shlex.split(script) if "=" in word
            )

            def judge() -> Verdict:
                Path(done).touch()
                said = runner.stdout.read()
                verdict = rf"^{re.escape(name)}: (?:(ok)$|FAILED: (.*))"
                if not (found := re.search(verdict, said, re.DOTALL | re.MULTILINE)):
                    raise TaskBroken(f"the task was not judged: {said.strip()}")
                return Verdict(bool(found[1]), (found[2] or "").strip())

            yield Task(
                instruction, "mine", {key: value for key, _, value in exports}, judge
            )

    @contextmanager
    def _playing(self, name: str) -> Iterator[subprocess.Popen[str]]:
        """The runner leaves its desktop behind if a signal ends it, so `processes` keeps it."""
        with (
            tempfile.TemporaryDirectory(prefix="eval-") as scratch,
            subprocess.Popen(
                [
                    sys.executable,
                    "-I",
                    processes.__file__,
                    self._runner,
                    "--play",
                    name,
                ],
                cwd=ROOT / "cli",
                env={"PATH": os.environ["PATH"], "HOME": scratch, "TMPDIR": scratch},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                start_new_session=True,
            ) as keeper,
        ):
            try:
                yield keeper
            finally:
                keeper.stdin.close()
                keeper.wait()


@contextmanager
def _sole_player_of(name: str) -> Iterator[None]:
    """The file that asks for a task's verdict is the same for every runner."""
    path = ROOT / f"target/tmp/{name}.lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
