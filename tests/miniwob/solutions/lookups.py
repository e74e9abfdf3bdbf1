"""Something must be looked up first: in a text, a table, pages of results or a terminal."""

import re

from registry import solves
from solver import Solver
from targets import match, step


def submit(page: Solver, answer: str) -> None:
    [field] = page.rows("entry")
    page.batch(step("set_value", field, value=answer), step("click", match("Submit", "button")))


@solves("find-word")
def enter_the_nth_word(page: Solver) -> None:
    position, paragraph = page.asked(r'Find the (\d+)\w\w word .+? "Submit"\. (.+)')
    submit(page, paragraph.split()[int(position) - 1].strip(".,"))


@solves("scroll-text")
def enter_the_last_word(page: Solver) -> None:
    [area] = page.rows("text area")
    submit(page, page.read(area).split()[-1].strip(".,"))


@solves("text-transform")
def enter_the_skewed_letters(page: Solver) -> None:
    line = page.rows("label")[-1].line
    letters = "".join(row.name for row in page.rows() if row.line == line)
    submit(page, letters.replace(" ", ""))


def read_table(page: Solver) -> dict[str, str]:
    cells = [row.name for row in page.rows("") if row.name]
    return dict(zip(cells[::2], cells[1::2], strict=True))


@solves("read-table")
def enter_the_value_of_a_key(page: Solver) -> None:
    [key] = page.asked(r"Enter the value of (.+?) into")
    submit(page, read_table(page)[key])


@solves("read-table-2")
def fill_the_form_from_the_table(page: Solver) -> None:
    table = read_table(page)
    for field in page.rows("entry"):
        page.set_value(field, table[field.name.removesuffix(":")])
    page.click("Submit")


@solves("phone-book")
def click_a_detail_of_the_contact(page: Solver) -> None:
    person, detail = page.asked(r"Find (.+?) in the contact book and click on their (\w+)")
    while page.rows("heading")[0].name != person:
        page.click(">")
    rows = page.rows()
    caption = next(row for row in rows if row.name == f"{detail.capitalize()}:")
    page.click(rows[rows.index(caption) + 1])


@solves("search-engine")
def click_the_nth_result(page: Solver) -> None:
    query, position = page.asked(r'enter "(.+?)" and .+? click the (\d+)')
    [field] = page.rows("entry")
    page.batch(step("set_value", field, value=query), step("click", match("Search", "button")))
    to_skip = int(position) - 1
    while True:
        results = [link for link in page.rows("link") if link.name[:1].isalpha()]
        if to_skip < len(results):
            page.click(results[to_skip])
            return
        to_skip -= len(results)
        page.click(">")


@solves("terminal")
def delete_a_file_by_its_extension(page: Solver) -> None:
    wanted = re.search(r"the extension \.(\S+)", page.instruction())
    extension = wanted[1] if wanted else ""
    page.click("terminal")
    page.type("ls\n")
    [listing] = page.asked(r"user\$ ls (.+?) user\$")
    file = next(file for file in listing.split() if file.partition(".")[2] == extension)
    page.type(f"rm {file}\n")
