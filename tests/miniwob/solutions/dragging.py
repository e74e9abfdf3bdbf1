"""Moving, resizing, turning and reordering things with the pointer."""

import re

from registry import solves
from solutions._pixels import AREA, Box, boxes, centroid, find, is_ink, place
from solver import Solver

DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
CUBE_CENTRE = (80, 112)


@solves("drag-box")
def drag_the_small_box_into_the_large(page: Solver) -> None:
    # The small box may lie over the large one's middle, so aim at what shows of that.
    blue = find(page.image(), lambda colour: colour == (0, 0, 255))
    [large] = boxes(blue, least_side=40)
    page.drag("s", large.centre)
    page.click("Submit")


@solves("drag-circle", "drag-single-shape")
def drag_the_shape_in_a_direction(page: Solver) -> None:
    [direction] = page.asked(r"Drag the \w+ (\w+) then")
    shape, submit = page.rows("button")
    (x, y), (across, down) = place(shape), DIRECTIONS[direction]
    page.drag(shape, (x + 20 * across, y + 20 * down))
    page.click(submit)


@solves("resize-textarea")
def drag_the_corner(page: Solver) -> None:
    side, size = page.asked(r"(width|height)\W+is\W+(smaller|larger)")
    field = boxes(find(page.image(), is_ink), least_side=40)[0]
    x, y = field.right - 8, field.bottom - 8
    change = 15 if size == "larger" else -15
    page.drag((x, y), (x + change, y) if side == "width" else (x, y + change))
    page.click("Submit")


def list_items(page: Solver) -> list[str]:
    return re.findall(r"^- \\?(.+)$", page.read(), re.MULTILINE)


def slots(page: Solver) -> list[Box]:
    return boxes(find(page.image(), lambda colour: colour == (246, 246, 246)), least_side=15)


def move_item(page: Solver, start: Box, end: Box) -> None:
    # An item gives way once the pointer is past its middle, so cross that in both directions.
    (x, y), across, down = end.centre, end.width / 4, end.height / 4
    page.drag(start.centre, (x + across, y + down), (x, y), (x - across, y - down))


@solves("drag-items")
def move_an_item_in_a_list(page: Solver) -> None:
    name, where = page.asked(r"Drag (.+?) (?:to the )?(top|bottom|up|down|\d)(?:\b|st|nd|rd|th)")
    start = list_items(page).index(name)
    named = {"top": 0, "bottom": -1, "up": start - 1, "down": start + 1}
    places = slots(page)
    move_item(page, places[start], places[named[where] if where in named else int(where) - 1])


@solves("drag-items-grid")
def move_an_item_in_a_grid(page: Solver) -> None:
    name, where = page.asked(r"Drag (.+?) (to the [a-z ]+|\w+ by one)\.")
    start, words = list_items(page).index(name), where.split()
    if words[0] in DIRECTIONS:
        across, down = DIRECTIONS[words[0]]
        end = start + across + 3 * down
    else:
        column = 1 + ("right" in words) - ("left" in words)
        end = column + 3 * (1 + ("bottom" in words) - ("top" in words))
    places = slots(page)
    move_item(page, places[start], places[end])


@solves("drag-sort-numbers")
def sort_the_numbers(page: Solver) -> None:
    places = slots(page)
    for end in range(len(places) - 1):
        numbers = [int(item) for item in list_items(page)]
        start = numbers.index(min(numbers[end:]), end)
        if start != end:
            move_item(page, places[start], places[end])
    page.click("Submit")


def wait_for_the_cube_to_rest(page: Solver) -> None:
    before, now = None, page.image().crop(AREA)
    while now != before:
        before, now = now, page.image().crop(AREA)


def active_face(page: Solver) -> str | None:
    """Its number is red, and the face under the pointer is the one that can be clicked."""
    red = find(page.image(), lambda colour: colour[0] - colour[2] > 128)
    page.hover(centroid(red), observe="none")
    return next((row.name for row in page.rows("button") if row.name.isdigit()), None)


@solves("drag-cube")
def turn_the_face_to_the_front(page: Solver) -> None:
    [number] = page.asked(r'so that "\W*(\d)')
    x, y = CUBE_CENTRE
    while (active := active_face(page)) != number:
        # 1 and 6 are the poles: tilt to reach or to leave them, and spin for the others.
        tilt = number in "16" or active in ("1", "6")
        page.hover(CUBE_CENTRE, observe="none")
        page.drag(CUBE_CENTRE, (x, y + 35) if tilt else (x + 35, y), observe="none")
        wait_for_the_cube_to_rest(page)
    page.click("Submit")
