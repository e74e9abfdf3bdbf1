"""Forms of several steps: logging in, signing an agreement and searching a catalogue."""

from registry import solves
from solver import CallFailed, Solver
from targets import match, step


@solves("login-user", "login-user-popup")
def log_in(page: Solver) -> None:
    values = page.asked(r'username "(.+?)" and the password "(.+?)"')
    [button] = page.rows("button")
    for name, value in zip(("Username", "Password"), values, strict=True):
        field = match(name, "entry")
        try:
            page.set_value(field, value)
        except CallFailed:
            # Focusing a field may bring up a popup that offers to leave the page.
            page.click(match("Cancel", "button"))
            page.set_value(field, value)
    page.click(button)


@solves("sign-agreement")
def sign_or_cancel(page: Solver) -> None:
    if "Click the cancel button" in page.instruction():
        page.click(match("Cancel", "button"))
        return
    name, button = page.asked(r'enter the name "(.+?)" then press "(\w+)"')
    [agreement] = page.rows("text area")
    while "disabled" in page.rows("entry")[0].states:
        page.scroll(agreement, direction="down", pages=10)
    page.batch(
        step("set_value", match("Name", "entry"), value=name),
        step("click", match(button, "button")),
    )


@solves("multi-layouts", "multi-orderings")
def search_for_movies(page: Solver) -> None:
    genre, director, year = page.asked(r"for (\w+) movies directed by (.+?) from year (\d+)")
    values = {"Genre": genre, "Director": director, "Year": year, "Date": year}
    rows = page.rows()
    # A caption names its field, or stands before or after it, but they come in the same order.
    words = [word.rstrip(":") for row in rows for word in row.name.split()]
    answers = [values[word] for word in words if word in values]
    fields = [row for row in rows if row.role == "entry"]
    [button] = (row for row in rows if row.role == "button")
    page.batch(
        *(step("set_value", field, value=it) for field, it in zip(fields, answers, strict=True)),
        step("click", button),
    )
