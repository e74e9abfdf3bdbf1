"""Buttons and other widgets to press, on the page or in a dialog."""

import time

from registry import solves
from solver import Solver
from targets import match, step

WIDGET_ROLES = {
    "button": "button",
    "checkbox": "checkbox",
    "radio": "radio button",
    "text": "entry",
    "textarea": "text area",
}


@solves("click-test-2", "click-test-transfer")
def click_one_of_two_buttons(page: Solver) -> None:
    [name] = page.asked(r"Click button (\w+)\.")
    page.click(match(name, "button"))


@solves("click-button-sequence")
def click_two_buttons_in_order(page: Solver) -> None:
    names = page.asked(r"Click button (\w+), then click button (\w+)\.")
    page.batch(*(step("click", match(name, "button")) for name in names))


@solves("button-delay")
def click_two_buttons_with_a_pause(page: Solver) -> None:
    first, seconds, second = page.asked(r"button (\w+), wait (\d+) seconds, then .+? (\w+)\.")
    # The time that the first click takes to settle is part of the pause.
    due = time.monotonic() + int(seconds)
    page.click(match(first, "button"))
    page.wait(max(1, round((due - time.monotonic()) * 1000)))
    page.click(match(second, "button"))


@solves("unicode-test")
def click_the_button_named_in_any_script(page: Solver) -> None:
    [name] = page.asked(r'Click on the "(.+?)" button')
    page.click(match(name, "button", nth=1))


@solves("click-widget")
def click_a_widget_of_the_kind(page: Solver) -> None:
    [kind] = page.asked(r'Click on a "(\w+)" widget')
    page.click(page.rows(WIDGET_ROLES[kind])[0])


@solves("click-dialog", "click-dialog-2")
def click_the_dialogs_button(page: Solver) -> None:
    [label] = page.asked(r'"(\w+)"')
    page.click(match("Close" if label == "x" else label, "button"))
