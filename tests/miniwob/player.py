"""Plays episodes one after another in one tab, and takes the page's word on each."""

import traceback
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import product
from registry import Solution
from server import EPISODE_SECONDS, Episode, Reward
from solver import CallFailed, Solver

# Some tasks give their verdict only after an animation.
REWARD_SECONDS = 3


@dataclass(frozen=True)
class Attempt:
    seed: int
    reward: Reward | None
    error: str | None
    calls: int
    text_bytes: int

    @property
    def passed(self) -> bool:
        return self.reward is not None and self.reward.raw > 0

    @property
    def has_full_reward(self) -> bool:
        return self.reward is not None and self.reward.raw >= 1

    def __str__(self) -> str:
        verdict = f"reward {self.reward.raw:g}" if self.reward else "not done"
        details = [verdict, self.reward and self.reward.reason, self.error]
        return f"seed {self.seed}: " + "; ".join(str(detail) for detail in details if detail)


class Player:
    def __init__(self, binary: Path, *, verbose: bool) -> None:
        self._binary = binary
        self._verbose = verbose
        self._session = ExitStack()
        self._solver: Solver | None = None

    def play(self, episode: Episode, solution: Solution) -> Attempt:
        if self._solver is None:
            client = self._session.enter_context(product.running(self._binary))
            self._solver = Solver(client.call, verbose=self._verbose)
        solver = self._solver
        try:
            solver.begin(episode.url, EPISODE_SECONDS)
        except (CallFailed, OSError) as failure:
            # A session that cannot load a page would fail every later episode too.
            self.close()
            error = f"loading the page: {self._describe(failure)}"
            return Attempt(episode.seed, None, error, solver.calls, solver.text_bytes)

        error = None
        try:
            solution(solver)
        except Exception as failure:  # noqa: BLE001 - whatever went wrong, the page decides
            error = self._describe(failure)
        reward = episode.first_reward(REWARD_SECONDS)
        return Attempt(episode.seed, reward, error, solver.calls, solver.text_bytes)

    def close(self) -> None:
        self._solver = None
        self._session.close()

    def _describe(self, failure: Exception) -> str:
        if self._verbose:
            traceback.print_exception(failure)
        return f"{type(failure).__name__}: {failure}".partition("\n")[0]
