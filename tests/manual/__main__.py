"""Checks the manual's commands, settings and links, and follows its tutorial.

    target/venv/bin/python tests/manual [CHECK...]

It tests the binary that AGENT_BIN names, or else target/debug/agent.
"""

import sys
from collections.abc import Callable, Iterator

import commands
import links
import settings
import slash_commands
import tutorial

# Each gives one line for each fault that it finds.
CHECKS: dict[str, Callable[[], Iterator[str]]] = {
    "links": links.faults,
    "make": commands.make_faults,
    "commands": commands.agent_faults,
    "settings": settings.faults,
    "slash-commands": slash_commands.faults,
    "tutorial": tutorial.faults,
}


def passes(name: str) -> bool:
    faults = list(CHECKS[name]())
    print(f"{'FAILED' if faults else 'ok'} {name}", *faults, sep="\n  ", flush=True)
    return not faults


def main() -> None:
    names = sys.argv[1:] or list(CHECKS)
    if not set(names) <= set(CHECKS):
        sys.exit(f"choose among {', '.join(CHECKS)}")
    failed = [name for name in names if not passes(name)]
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
