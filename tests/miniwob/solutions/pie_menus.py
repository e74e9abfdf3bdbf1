"""Menus that open in a ring."""

from registry import solves
from solver import Solver


@solves("click-pie", "click-pie-nodelay")
def click_the_labelled_slice(page: Solver) -> None:
    [label] = page.asked(r'labeled "\W*(\w)')
    page.click("+")
    # The labels come out from under the hub, and a click needs them to stand still.
    before, now = None, page.rows("button")
    while now != before:
        page.wait(200)
        before, now = now, page.rows("button")
    page.click(next(button for button in now if button.name == label))
