"""Fields to focus, fill, paste into or complete."""

from registry import solves
from solutions._forms import ORDINAL, SUBMIT, nth_row
from solver import Solver
from targets import step


def fill_and_submit(page: Solver, role: str, value: str) -> None:
    page.batch(*(step("set_value", field, value=value) for field in page.rows(role)), SUBMIT)


@solves("focus-text")
def focus_the_only_field(page: Solver) -> None:
    [field] = page.rows("entry")
    page.click(field)


@solves("focus-text-2")
def focus_the_numbered_field(page: Solver) -> None:
    [position] = page.asked(ORDINAL)
    page.click(nth_row(page, "entry", position))


@solves("enter-text-dynamic", "enter-password")
def enter_the_text_in_every_field(page: Solver) -> None:
    [text] = page.asked(r'"(.+?)" into')
    fill_and_submit(page, "entry", text)


@solves("enter-text-2")
def type_in_the_other_case(page: Solver) -> None:
    text, case = page.asked(r'Type "(.+?)" in all (upper|lower) case')
    [field] = page.rows("entry")
    text = text.upper() if case == "upper" else text.lower()
    page.batch(step("click", field), step("type", text=text), SUBMIT)


@solves("enter-date")
def enter_the_date(page: Solver) -> None:
    month, day, year = page.asked(r"Enter (\d+)/(\d+)/(\d+)")
    fill_and_submit(page, "date field", f"{year}-{month}-{day}")


@solves("enter-time")
def enter_the_time(page: Solver) -> None:
    hour, minute, half = page.asked(r"Enter (\d+):(\d+) ([AP]M)")
    hour_of_day = int(hour) % 12 + (12 if half == "PM" else 0)
    fill_and_submit(page, "time field", f"{hour_of_day:02}:{minute}")


def copy_and_submit(page: Solver, position: str) -> None:
    [field] = page.rows("entry")
    page.batch(
        step("click", nth_row(page, "text area", position)),
        step("key", key="ctrl+a"),
        step("key", key="ctrl+c"),
        step("click", field),
        step("key", key="ctrl+v"),
        SUBMIT,
    )


@solves("copy-paste")
def copy_the_only_text(page: Solver) -> None:
    copy_and_submit(page, "1")


@solves("copy-paste-2")
def copy_the_numbered_text(page: Solver) -> None:
    [position] = page.asked(ORDINAL)
    copy_and_submit(page, position)


@solves("use-autocomplete", "use-autocomplete-nodelay")
def pick_a_suggestion(page: Solver) -> None:
    start, end = page.asked(r'starts with "(.+?)"(?: and ends with "(.+?)")?')
    [field] = page.rows("entry")
    page.set_value(field, start)
    # The suggestions come after a pause, and have no name or role to wait for.
    for _ in range(10):
        for row in page.rows():
            fits = row.name.startswith(start) and row.name.endswith(end or "")
            if fits and row.line > field.line:
                page.batch(step("click", row), SUBMIT)
                return
        page.wait(200)
    raise LookupError("no suggestion fits")
