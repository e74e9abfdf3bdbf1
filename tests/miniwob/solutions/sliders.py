"""Sliders and spinners, stepped to a number with the arrow keys."""

import re
from itertools import pairwise

from registry import solves
from rows import Row
from solutions._forms import ORDINAL, SUBMIT, nth_row
from solver import Solver
from targets import step


def step_by(page: Solver, distance: int) -> None:
    if distance:
        page.key("arrow_up" if distance > 0 else "arrow_down", repeat=abs(distance))


def sliders(page: Solver) -> list[tuple[Row, int]]:
    """Each handle, with the number that shows after it."""
    return [
        (handle, int(readout.text))
        for handle, readout in pairwise(page.rows())
        if re.fullmatch(r"-?\d+", readout.text)
    ]


def set_sliders(page: Solver, *numbers: str) -> None:
    for position, number in enumerate(numbers):
        page.click(sliders(page)[position][0])
        # The click may have nudged it.
        step_by(page, int(number) - sliders(page)[position][1])


@solves("use-slider")
def set_the_slider(page: Solver) -> None:
    set_sliders(page, *page.asked(r"Select (-?\d+) with"))
    page.call(**SUBMIT)


@solves("use-slider-2")
def set_the_combination(page: Solver) -> None:
    [combination] = page.asked(r"combination \[(.+?)\]")
    set_sliders(page, *combination.split(","))
    page.call(**SUBMIT)


@solves("form-sequence")
def set_the_slider_and_tick_a_box(page: Solver) -> None:
    number, box = page.asked(rf"Select (-?\d+) with the slider, click the {ORDINAL}")
    set_sliders(page, number)
    page.batch(step("click", nth_row(page, "checkbox", box)), SUBMIT)


@solves("use-spinner")
def set_the_spinner(page: Solver) -> None:
    [number] = page.asked(r"Select (-?\d+) with")
    [spinner] = (row for row in page.rows() if row.value)
    page.click(spinner)
    step_by(page, int(number) - int(spinner.value))
    page.call(**SUBMIT)
