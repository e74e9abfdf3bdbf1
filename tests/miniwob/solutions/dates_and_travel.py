"""Date pickers, a day's calendar, and tickets."""

import re
from itertools import groupby, islice
from time import strptime

from PIL import Image
from registry import solves
from rows import Row
from solutions._panes import scroll_through
from solver import Solver
from targets import Target, match, step

DATE = r"(\d+/\d+/\d{4})"


def pick_date(page: Solver, field: Target, date: str) -> None:
    wanted = strptime(date, "%m/%d/%Y")
    page.click(field)
    page.wait(2000, until="Su")
    [title] = page.asked(r"([A-Z][a-z]+ \d{4})")
    shown = strptime(title, "%B %Y")
    if months := 12 * (wanted.tm_year - shown.tm_year) + wanted.tm_mon - shown.tm_mon:
        page.key("Page_Down" if months > 0 else "Page_Up", repeat=abs(months))
    page.click(match(str(wanted.tm_mday), "link"))
    page.call("wait", duration_ms=2000, until={**match("Su"), "gone": True})


@solves("choose-date", "choose-date-easy", "choose-date-medium", "choose-date-nodelay")
def choose_the_date(page: Solver) -> None:
    [date] = page.asked(f"Select {DATE}")
    pick_date(page, match("Date:", "entry"), date)
    page.click("Submit")


def book_the_best(page: Solver, wish: str) -> None:
    text = page.read()
    if wish in ("shortest", "longest"):
        durations = re.findall(r"(\d+)h (\d+)m", text)
        amounts = [60 * int(hours) + int(minutes) for hours, minutes in durations]
    else:
        amounts = [int(price) for price in re.findall(r"\$(\d+)", text)]
    best = min(amounts) if wish in ("shortest", "cheapest") else max(amounts)
    offers = scroll_through(page, lambda row: row.role == "button" and "$" in row.name)
    page.click(next(islice(offers, amounts.index(best), None)))


@solves("buy-ticket")
def buy_the_best_ticket(page: Solver) -> None:
    [wish] = page.asked(r"ticket with the (\w+)")
    book_the_best(page, wish)


def pick_airport(page: Solver, field: str, place: str) -> None:
    """`place` is a town or an airport's code."""

    def fits(row: Row) -> bool:
        return row.name.startswith(f"{place} (") or f"({place})" in row.name

    is_code = re.fullmatch(r"[A-Z]{3}", place)
    typed = f"({place})" if is_code else f"{place} ("
    page.set_value(match(field, "entry"), typed)
    # The field holds that text too, so only a suggestion's role tells that the list is there.
    for _ in range(20):
        if suggestion := next(filter(fits, page.rows("button")), None):
            page.click(suggestion)
            return
        page.wait(100)
    raise LookupError(f"{place} is not suggested")


@solves("book-flight", "book-flight-nodelay")
def book_the_best_flight(page: Solver) -> None:
    wish, origin, destination, date = page.asked(
        rf"Book the (\w+) one-way flight from: (.+?) to: (.+?) on {DATE}"
    )
    pick_airport(page, "From:", origin)
    pick_airport(page, "To:", destination)
    pick_date(page, match("Departure Date", "entry"), date)
    page.click("Search")
    book_the_best(page, wish)


SLOT_HEIGHT = 20
CALENDAR_MIDDLE = (80, 130)


def middle_label_top(image: Image.Image) -> int:
    """Where the hour's label that is nearest to the calendar's middle starts."""

    def has_ink(y: int) -> bool:
        return any(max(image.getpixel((x, y))) < 100 for x in range(25))

    middle = CALENDAR_MIDDLE[1]
    lines = groupby(range(middle - 50, middle + 50), has_ink)
    return min((next(ys) for inked, ys in lines if inked), key=lambda y: abs(y + 10 - middle))


@solves("daily-calendar")
def create_an_event_in_a_free_time(page: Solver) -> None:
    amount, unit, name, earliest, latest = page.asked(
        r'Create a ([\d.]+) (min|hour)s? event named "(.+?)", between (\w+) and (\w+)'
    )
    length = round(float(amount) / 30 if unit == "min" else float(amount) * 2)
    opens, closes = (strptime(time, "%I%p").tm_hour for time in (earliest, latest))
    x = CALENDAR_MIDDLE[0]
    for hour in range(opens, closes):
        # What comes from out of view is brought to the middle.
        page.hover("12am")
        page.hover(f"{hour % 12 or 12}{'am' if hour < 12 else 'pm'}")
        image = page.image()
        first_slot = middle_label_top(image) + 6
        for half in (0, 1):
            slots = [first_slot + SLOT_HEIGHT * (half + slot) for slot in range(length)]
            # Events are coloured, and free slots are grey.
            colours = [image.getpixel((x + 40, y)) for y in slots]
            is_free = all(max(colour) - min(colour) < 20 for colour in colours)
            if is_free and 2 * hour + half + length <= 2 * closes:
                page.drag((x, slots[0]), (x + 10, slots[-1]))
                page.batch(step("set_value", "Event name", value=name), step("click", "Create"))
                return
    raise LookupError("no time is free")
