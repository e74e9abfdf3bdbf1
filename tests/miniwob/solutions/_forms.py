"""What the tasks with plain forms have in common."""

from rows import Row
from solver import Solver
from targets import match, step

SUBMIT = step("click", match("Submit", "button"))
ORDINAL = r"(\d)(?:st|nd|rd|th)"


def nth_row(page: Solver, role: str, position: str) -> Row:
    """`position` counts from 1, as `ORDINAL` captures it."""
    return page.rows(role)[int(position) - 1]
