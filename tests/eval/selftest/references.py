"""Records the calls that the reference solutions make."""

import json
import os
import subprocess
from pathlib import Path

import pages
import product
import registry
from player import REWARD_SECONDS
from result import Result
from server import EPISODE_SECONDS, TaskServer
from solver import Solver
from suites import ROOT
from targets import Arguments


def in_apps(name: str) -> list[Arguments]:
    agent, runner = (
        Path(os.environ[it]).absolute() for it in ["AGENT_BIN", "TASKS_BIN"]
    )
    said = subprocess.check_output(
        [runner, "--all", "--exact", name, "--verbose"],
        cwd=ROOT / "cli",
        env=os.environ | {"AGENT_BIN": str(agent)},
        text=True,
    )
    return [
        json.loads(line[2:]) for line in said.splitlines() if line.startswith('> {"')
    ]


def on_page(name: str) -> list[Arguments]:
    calls = []
    agent = Path(os.environ["AGENT_BIN"]).absolute()
    with TaskServer(pages.fetch()) as server, product.running(agent) as client:

        def call(arguments: Arguments) -> Result:
            calls.append(arguments)
            return client.call(arguments)

        solver, episode = Solver(call, verbose=False), server.new_episode(name, seed=0)
        solver.begin(episode.url, EPISODE_SECONDS)
        registry.load()[name](solver)
        assert episode.first_reward(REWARD_SECONDS).raw > 0, (
            f"the solution of {name} fails"
        )
    return calls
