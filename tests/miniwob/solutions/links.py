"""Links and files to find, in plain view or behind tabs, sections and folders."""

from registry import solves
from rows import Row
from solver import Solver
from targets import match, step


def click_if_showing(page: Solver, name: str) -> bool:
    """Unlike a match, this never settles for a name that differs in case."""
    for row in page.rows():
        if row.name == name and row.role in ("link", "button"):
            page.click(row)
            return True
    return False


def closed_tabs(page: Solver) -> list[Row]:
    return [tab for tab in page.rows("tab") if "selected" not in tab.states]


@solves(
    "click-link", "click-tab-2", "click-tab-2-easy", "click-tab-2-medium", "click-tab-2-hard"
)
def find_the_link_in_the_tabs(page: Solver) -> None:
    [name] = page.asked(r'the link "(.+?)"')
    unseen = closed_tabs(page)
    while not click_if_showing(page, name) and unseen:
        page.click(unseen.pop(0))


@solves("click-tab")
def click_the_named_tab(page: Solver) -> None:
    [name] = page.asked(r"Click on (Tab #\d+)")
    page.click(match(name, "tab"))


@solves("click-collapsible", "click-collapsible-nodelay")
def expand_the_section(page: Solver) -> None:
    section = page.rows("tab")[0]
    page.batch(step("click", section), step("click", "Submit"))


@solves("click-collapsible-2", "click-collapsible-2-nodelay")
def find_the_link_in_the_sections(page: Solver) -> None:
    [name] = page.asked(r'the link "(.+?)"')
    for section in closed_tabs(page):
        page.click(section)
        if click_if_showing(page, name):
            return


@solves("navigate-tree")
def find_the_file_in_the_folders(page: Solver) -> None:
    [name] = page.asked(r'named "(.+?)"')
    opened: set[int] = set()
    while not click_if_showing(page, name):
        # Files and folders have people's names, unlike the box that expands a folder.
        boxes = (row for row in page.rows("button") if not row.name[:1].isupper())
        box = next(box for box in boxes if box.index not in opened)
        opened.add(box.index)
        page.click(box)
