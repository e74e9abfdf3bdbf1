"""Date pickers, a day's calendar, and tickets."""

import re
from itertools import dropwhile, groupby
from time import strptime

from PIL import Image
from registry import solves
from rows import Row
from solver import CallFailed, Solver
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
    offers = re.findall(r"(\d+)h (\d+)m.*?(Book[\w ]+\$(\d+))", page.read(), re.DOTALL)
    by_time = wish in ("shortest", "longest")
    amounts = {
        button: 60 * int(hours) + int(minutes) if by_time else int(price)
        for hours, minutes, button, price in offers
    }
    choose = min if wish in ("shortest", "cheapest") else max
    page.click(match(choose(amounts, key=amounts.__getitem__), "button"))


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
CALENDAR_MIDDLE_Y = 130
EVENT_X = 120
STRIP_X = 31


def middle_label_top(image: Image.Image) -> int:
    """Where the hour's label that is nearest to the calendar's middle starts."""

    def has_ink(y: int) -> bool:
        return any(max(image.getpixel((x, y))) < 100 for x in range(25))

    middle = CALENDAR_MIDDLE_Y
    lines = groupby(range(middle - 50, middle + 50), has_ink)
    return min((next(ys) for inked, ys in lines if inked), key=lambda y: abs(y + 10 - middle))


def hour_label(hour: int) -> str:
    return f"{hour % 12 or 12}{'am' if hour < 12 else 'pm'}"


def slots_from(page: Solver, hour: int) -> list[Row]:
    rows = dropwhile(lambda row: row.name != hour_label(hour), page.rows())
    return [row for row in rows if row.name == "half hour"]


def name_the_new_event(page: Solver, name: str) -> None:
    # With a wide font the slots lie an hour below their events, and the page waits for the
    # button to come up over the new one.
    if not page.rows("entry"):
        page.click("New event")
    page.batch(step("set_value", "Event name", value=name), step("click", "Create"))


@solves("daily-calendar")
def create_an_event_in_a_free_time(page: Solver) -> None:
    amount, unit, name, earliest, latest = page.asked(
        r'Create a ([\d.]+) (min|hour)s? event named "(.+?)", between (\w+) and (\w+)'
    )
    length = round(float(amount) / 30 if unit == "min" else float(amount) * 2)
    opens, closes = (strptime(time, "%I%p").tm_hour for time in (earliest, latest))
    for hour in range(opens, closes):
        # What comes from out of view is brought to the middle.
        page.hover("12am")
        page.hover(hour_label(hour + 1))
        image = page.image()
        top = middle_label_top(image) - 2 * SLOT_HEIGHT
        # Events are coloured, and free time is grey.
        colours = [image.getpixel((EVENT_X, top + 6 + SLOT_HEIGHT * slot)) for slot in range(4)]
        is_free = [max(colour) - min(colour) < 20 for colour in colours]
        for half in (0, 1):
            if all(is_free[half : half + length]) and 2 * hour + half + length <= 2 * closes:
                slots = slots_from(page, hour)[half : half + length]
                try:
                    page.drag(slots[0], slots[-1])
                except CallFailed:
                    # A later event lies over them, but for a strip beside the labels.
                    y = top + 6 + SLOT_HEIGHT * (2 + half)
                    page.drag((STRIP_X, y), (STRIP_X, y + SLOT_HEIGHT * (length - 1) + 4))
                name_the_new_event(page, name)
                return
    raise LookupError("no time is free")
