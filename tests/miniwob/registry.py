"""Finds the solutions: each file in `solutions/` has those of one family of tasks."""

import importlib
import traceback
from collections.abc import Callable
from pathlib import Path

from solver import Solver

Solution = Callable[[Solver], None]

_solutions: dict[str, Solution] = {}


def solves(*tasks: str) -> Callable[[Solution], Solution]:
    def register(solution: Solution) -> Solution:
        for task in tasks:
            if earlier := _solutions.get(task):
                raise ValueError(f"{task} already has a solution in {earlier.__module__}")
            _solutions[task] = solution
        return solution

    return register


def load() -> dict[str, Solution]:
    for family in sorted(Path(__file__).with_name("solutions").glob("*.py")):
        try:
            importlib.import_module(f"solutions.{family.stem}")
        except Exception:  # noqa: BLE001 - a broken family costs only its own tasks
            traceback.print_exc()
    return _solutions
