"""What a session's record says about its one turn."""

import json
import subprocess
from pathlib import Path
from typing import Any

from suites import TaskBroken


class Record:
    def __init__(self, agent: Path, environment: dict[str, str]) -> None:
        self._agent = agent
        self._environment = environment
        self._events: list[dict[str, Any]] = []
        self._changed: int | None = None

    def read_if_changed(self) -> None:
        log = Path(self._environment["AGENT_HOME"], "log.redb")
        if log.exists() and (changed := log.stat().st_mtime_ns) != self._changed:
            # A file's time is coarse, so one more reading follows each change.
            count = len(self._events)
            self.read()
            self._changed = changed if count and len(self._events) == count else None

    def read(self) -> None:
        replay = self._replay("--json")
        # It fails until the session has begun.
        if replay.returncode and self._events:
            raise TaskBroken(
                f"the record cannot be read: {replay.stderr.decode().strip()}"
            )
        self._events = [json.loads(line) for line in replay.stdout.splitlines()]

    def export(self, page: Path) -> bool:
        page.parent.mkdir(parents=True, exist_ok=True)
        page.unlink(missing_ok=True)
        return self._replay("--html", page).returncode == 0

    @property
    def replies(self) -> list[dict[str, Any]]:
        return self._of("model_replied")

    @property
    def calls(self) -> int:
        return sum(len(reply["calls"]) for reply in self.replies)

    def tokens(self, *kinds: str) -> int:
        """`kinds` are of `input`, `cached` (a part of the input) and `output`."""
        requests = self._of("model_replied", "history_summarised")
        return sum(request["usage"][kind] for request in requests for kind in kinds)

    @property
    def has_ended(self) -> bool:
        return bool(self._of("turn_ended"))

    @property
    def failure(self) -> str | None:
        endings = self._of("turn_ended")
        return next((it["text"] for it in endings if it["how"] == "failed"), None)

    @property
    def failure_is_the_models(self) -> bool:
        """A reply was empty or cut off, or its calls kept being refused. Else a request failed."""
        steps = self._of("model_replied", "call_finished", "call_refused")
        ended_on_a_reply = bool(steps) and steps[-1]["type"] == "model_replied"
        return ended_on_a_reply or "calls in a row were refused" in (self.failure or "")

    def _of(self, *types: str) -> list[dict[str, Any]]:
        return [event for event in self._events if event["type"] in types]

    def _replay(self, *arguments: str | Path) -> subprocess.CompletedProcess[bytes]:
        command = [self._agent, "replay", *arguments]
        return subprocess.run(
            command, env=self._environment, capture_output=True, check=False
        )
