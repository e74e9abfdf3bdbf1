"""The line for each task, and the summary."""

from dataclasses import dataclass
from statistics import median

from misses import KNOWN_MISSES
from player import Attempt


@dataclass(frozen=True)
class Outcome:
    task: str
    attempts: list[Attempt]
    """Empty if the task has no solution."""

    @property
    def passed(self) -> bool:
        return bool(self.attempts) and all(attempt.passed for attempt in self.attempts)

    @property
    def is_new_miss(self) -> bool:
        return not self.passed and self.task not in KNOWN_MISSES

    @property
    def failure(self) -> str:
        return next((str(it) for it in self.attempts if not it.passed), "no solution")

    def __str__(self) -> str:
        verdict = "pass" if self.passed else "FAIL" if self.is_new_miss else "miss"
        parts = [f"{verdict} {self.task:<28}"]
        if self.attempts:
            parts.append(_figures(self.attempts))
        if not self.passed:
            parts.append(f"({self.failure})")
        elif erred := next((it for it in self.attempts if it.error), None):
            parts.append(f"(in spite of {erred})")
        return " ".join(parts)


def summary(outcomes: list[Outcome]) -> str:
    lines = [f"{sum(outcome.passed for outcome in outcomes)} of {len(outcomes)} tasks pass"]
    if attempts := [attempt for outcome in outcomes for attempt in outcome.attempts]:
        lines.append(_figures(attempts))
    for outcome in outcomes:
        if outcome.is_new_miss:
            lines.append(f"FAIL {outcome.task}: {outcome.failure}")
        elif not outcome.passed:
            lines.append(f"miss {outcome.task}: {KNOWN_MISSES[outcome.task]}")
        elif outcome.task in KNOWN_MISSES:
            lines.append(f"{outcome.task} passed, though misses.py lists it")
    return "\n".join(lines)


def _figures(attempts: list[Attempt]) -> str:
    return (
        f"{sum(it.passed for it in attempts)}/{len(attempts)} seeds, "
        f"{sum(it.has_full_reward for it in attempts)} with full reward; "
        f"median {median(it.calls for it in attempts):g} calls, "
        f"{median(it.text_bytes for it in attempts):.0f} bytes"
    )
