"""Picks tasks by the names on a command line."""

import sys


def select(tasks: list[str], names: list[str]) -> list[str]:
    chosen = set()
    for name in names:
        fitting = [name] if name in tasks else [task for task in tasks if name in task]
        if not fitting:
            sys.exit(f"no task's name has {name!r}")
        chosen.update(fitting)
    return sorted(chosen) or tasks
