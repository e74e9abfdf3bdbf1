"""One try of one task: a new session of the TUI, held to the limits."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path

import product
from ledger import Ledger, Result, Status
from model import Model
from record import Record
from suites import Task, TaskBroken, Verdict

POLL_SECONDS = 0.05
CALLS, TOKENS, TIME, TOTAL = "calls", "tokens", "time", "total tokens"


@dataclass(frozen=True)
class Limits:
    calls: int
    tokens: int
    seconds: int
    total_tokens: int


class Attempt:
    def __init__(
        self, agent: Path, model: Model, limits: Limits, ledger: Ledger
    ) -> None:
        self._agent = agent
        self._model = model
        self._limits = limits
        self._ledger = ledger
        self._spent_before = ledger.spent
        self._result = Result()
        self.model_is_out_of_reach = False

    def run(self, name: str, set_up: AbstractContextManager[Task]) -> Result:
        try:
            with set_up as task, tempfile.TemporaryDirectory(prefix="eval-") as root:
                self._play(name, task, Path(root))
        except TaskBroken as failure:
            self._result.status, self._result.why = Status.ERROR, str(failure)
        return self._result

    def _play(self, name: str, task: Task, root: Path) -> None:
        result = self._result
        result.instruction = task.instruction
        config = self._model.table(self._limits.calls) + product.config(task.desktop)
        own = product.prepare(root, self._agent, config)
        record = Record(self._agent, own)
        environment = self._model.variables() | own | task.variables
        command = [self._agent, "--", task.instruction]
        try:
            with ExitStack() as session:
                terminal = product.in_terminal(
                    command, env=environment, cwd=root / "work"
                )
                result.limit = self._watch(record, *session.enter_context(terminal))
                # A turn that is over keeps its browser, since a page may be late with its reward.
                if not record.has_ended:
                    session.close()
                verdict = task.judge()
        finally:
            record.read()
            self._count(record)
        timeline = f"timelines/{name}.html"
        result.timeline = (
            timeline if record.export(self._ledger.folder / timeline) else None
        )
        self._conclude(record, verdict)

    def _watch(
        self, record: Record, tui: subprocess.Popen[bytes], screen: Callable[[], str]
    ) -> str | None:
        """Waits for the end of the turn or for a limit, and gives the limit."""
        began = time.monotonic()
        while True:
            record.read_if_changed()
            self._count(record)
            self._result.seconds = time.monotonic() - began
            if record.has_ended:
                # `agent` itself holds the turn to this one.
                return CALLS if record.calls >= self._limits.calls else None
            if self._result.tokens >= self._limits.tokens:
                return TOKENS
            if self._ledger.spent >= self._limits.total_tokens:
                return TOTAL
            if self._result.seconds >= self._limits.seconds:
                return TIME
            if tui.poll() is not None:
                raise TaskBroken(
                    f"agent ended with status {tui.returncode}: {screen()[-500:]}"
                )
            time.sleep(POLL_SECONDS)

    def _count(self, record: Record) -> None:
        result = self._result
        result.calls = record.calls
        result.input_tokens = record.tokens("input")
        result.cached_tokens = record.tokens("cached")
        result.output_tokens = record.tokens("output")
        self._ledger.note_spent(self._spent_before + result.tokens)

    def _conclude(self, record: Record, verdict: Verdict) -> None:
        result = self._result
        failure = None if result.limit else record.failure
        if verdict.passed:
            result.status = Status.PASS
        elif result.limit == TOTAL:
            result.status = Status.UNFINISHED
        elif failure and not record.failure_is_the_models:
            result.status = Status.ERROR
            self.model_is_out_of_reach = not record.replies
        else:
            result.status = Status.FAIL
        notes = [failure, verdict.why]
        if record.replies:
            result.answer = record.replies[-1]["text"] or ""
            if not result.tokens:
                notes.append("the server counts no tokens, so no limit on them holds")
        result.why = "\n".join(filter(None, notes))
