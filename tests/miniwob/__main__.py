"""Runs MiniWoB++'s tasks through the `browser` backend, with scripted solutions.

    target/venv/bin/python tests/miniwob [NAME...]

It tests the binary that AGENT_BIN names, or else target/debug/agent.
"""

import argparse
import os
import signal
import sys
from contextlib import closing
from pathlib import Path

import pages
import registry
from player import Player
from report import Outcome, summary
from selection import select
from server import TaskServer

REQUIRED_PASSES = 120
BUILT = Path(__file__).resolve().parents[2] / "target/debug/agent"


def seeds(text: str) -> range:
    chosen = range(*map(int, text.split("..", 1)))
    if not chosen:
        raise ValueError(text)
    return chosen


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", help="a task's name, or else a part of several")
    parser.add_argument("--seeds", type=seeds, default="5", help="a count (5), or 3..4 for seed 3")
    parser.add_argument("--verbose", action="store_true", help="print each call and its result")
    options = parser.parse_args()
    binary = Path(os.environ.get("AGENT_BIN", BUILT)).absolute()
    if not binary.is_file():
        parser.error(f"{binary} is missing: build it, or set AGENT_BIN")

    folder = pages.fetch()
    tasks = pages.task_names(folder)
    solutions = registry.load()
    if unknown := solutions.keys() - tasks:
        sys.exit(f"there are solutions for tasks that do not exist: {sorted(unknown)}")

    outcomes = []
    with TaskServer(folder) as server, closing(Player(binary, verbose=options.verbose)) as player:
        for task in select(tasks, options.names):
            attempts = [
                player.play(server.new_episode(task, seed), solutions[task])
                for seed in options.seeds
                if task in solutions
            ]
            outcomes.append(Outcome(task, attempts))
            print(outcomes[-1])
            # A session masks each password that it has typed, also where a later task shows it.
            player.close()
    print(f"\n{summary(outcomes)}")

    too_few = not options.names and sum(it.passed for it in outcomes) < REQUIRED_PASSES
    if too_few:
        print(f"At least {REQUIRED_PASSES} must pass")
    return int(too_few or any(it.is_new_miss for it in outcomes))


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    # Unwinding ends the product and removes its home.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.exit(main())
