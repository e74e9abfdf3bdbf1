"""One button, or one field."""

from registry import solves
from solver import Solver
from targets import match, step


@solves("click-test")
def click_the_only_button(page: Solver) -> None:
    page.click("Click Me!")


@solves("click-button")
def click_the_named_button(page: Solver) -> None:
    [name] = page.asked(r'Click on the "(.+?)" button')
    # Several may have the name, and any of them will do.
    page.click(next(button for button in page.rows("button") if button.name == name))


@solves("enter-text")
def enter_the_quoted_text(page: Solver) -> None:
    [text] = page.asked(r'Enter "(.+?)" into')
    [field] = page.rows("entry")
    page.batch(step("set_value", field, value=text), step("click", match("Submit", "button")))
