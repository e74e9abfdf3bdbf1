"""Goes through a pane that shows only a few of its rows at a time."""

from collections.abc import Callable, Iterator

from rows import Row
from solver import Solver


def scroll_through(page: Solver, is_wanted: Callable[[Row], bool]) -> Iterator[Row]:
    """Each wanted row once, from the top down, while it is in view."""
    seen = set()
    while True:
        rows = page.rows()
        for row in rows:
            if is_wanted(row) and row.index not in seen:
                seen.add(row.index)
                yield row
        pane = next((row for row in rows if "more-below" in row.states), None)
        if pane is None:
            return
        page.scroll(pane, direction="down")
