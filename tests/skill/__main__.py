"""Runs the examples of skills/computer/SKILL.md in order, on a real Mousepad.

    target/venv/bin/python tests/skill

It tests the binary that AGENT_BIN names, or else target/debug/agent.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from PIL import Image
from session import REPOSITORY, Account, comes_true, new_account, sharing

SKILL = REPOSITORY / "skills/computer/SKILL.md"
SHELL = ("bash", "-euo", "pipefail", "-c")
CALL = ("agent", "computer", "tool", "call")
BEFORE = "Nothing yet"
AFTER = "Buy pears"


def listed(_: Account, printed: str) -> None:
    assert re.search(r"^batch +action +allowed", printed, re.MULTILINE), printed
    assert '"click_count"' in printed, printed


def filled(account: Account, _: str) -> None:
    seen = account.output(*CALL, "--name", "observe", *arguments(app="mousepad"))
    values = [row.get("value") for row in json.loads(seen)["facts"]["elements"]]
    assert AFTER in values, seen


def saved(account: Account, printed: str) -> None:
    copy = account.work / "copy.txt"
    assert comes_true(lambda: copy.exists() and copy.read_text().strip() == AFTER), printed
    assert (account.work / "notes.txt").read_text() == BEFORE


def read(_: Account, printed: str) -> None:
    assert printed.strip() == AFTER, printed


def pictured(account: Account, printed: str) -> None:
    with Image.open(account.work / "window.png") as image:
        assert f"image={image.width}x{image.height}" in printed, printed
        darkest, lightest = image.convert("L").getextrema()
    assert darkest < lightest, "the image is blank"


# One for each example, in the skill's order.
CHECKS: list[Callable[[Account, str], None]] = [listed, filled, saved, read, pictured]


def arguments(**values: Any) -> tuple[str, ...]:
    return "--json", "--arguments-json", json.dumps(values)


def check_failures(account: Account, example: str) -> None:
    """The statuses are the ones in the skill's table. This ends the grant."""
    failed = account.run(*CALL, "--name", "observe", *arguments(app="no such app"))
    assert failed.returncode == 1, failed
    assert json.loads(failed.stdout)["facts"]["error"]["retry"] in {"reobserve", "retry"}, failed
    misused = account.run(*CALL)
    assert misused.returncode == 2, misused
    account.output("agent", "computer", "stop")
    refused = account.run(*SHELL, example)
    assert refused.returncode == 3, refused


def main() -> None:
    skill = SKILL.read_text()
    assert re.match(rf"---\nname: {SKILL.parent.name}\ndescription: .+\n---\n", skill)
    examples = re.findall(r"^```sh\n(.*?)^```$", skill, re.MULTILINE | re.DOTALL)
    assert len(examples) == len(CHECKS), "each example needs a check"
    with new_account() as account:
        (account.work / "notes.txt").write_text(BEFORE)
        unshared = account.run(*SHELL, examples[0])
        assert unshared.returncode == 3, unshared
        with sharing(account):
            for example, check in zip(examples, CHECKS, strict=True):
                check(account, account.output(*SHELL, example))
                print(f"ok {check.__name__}")
            check_failures(account, examples[-1])
            print("ok statuses")


if __name__ == "__main__":
    main()
