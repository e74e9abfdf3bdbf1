"""Following, remembering and searching on a page that keeps changing."""

import time
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from math import dist

from PIL import Image
from registry import solves
from solutions._pixels import (
    AREA,
    Box,
    Pixel,
    centroid,
    find,
    is_dark,
    patches,
    place,
    solid,
)
from solver import Solver
from targets import step

GAME_SECONDS = 10
SEQUENCE_SECONDS = 3.6
TOUCH_AREA = Box(4, 54, 156, 176)
SIGNAL_RADII = {"HOT": 5, "WARM": 10, "COLD": 40, "ICE COLD": float("inf")}


def watch(page: Solver) -> Iterator[Image.Image]:
    """Images, until the game's time is up or a cover has come over the yellow instruction."""
    end = time.monotonic() + GAME_SECONDS
    while time.monotonic() < end and (image := page.image()).getpixel((1, 1)) == (255, 255, 0):
        yield image


@solves("chase-circle")
def follow_the_circle(page: Solver) -> None:
    for image in watch(page):
        page.hover(centroid(find(image, is_dark)), observe="none")


@solves("hover-shape")
def follow_the_coloured_square(page: Solver) -> None:
    for image in watch(page):
        square = find(image, lambda colour: max(colour) - min(colour) > 100)
        page.hover(centroid(square), observe="none")


@solves("moving-items")
def click_the_circles(page: Solver) -> None:
    before: set[Pixel] = set()
    for image in watch(page):
        now = find(image, is_dark)
        # What has just turned dark is a circle's front, where it will be when the click lands.
        if fronts := patches(solid(now - before)):
            # They are slowest at the sides.
            slowest = max(map(centroid, fronts), key=lambda at: abs(at[0] - AREA.centre[0]))
            page.click(slowest, observe="none")
        before = now


@solves("simon-says")
def repeat_the_sequence(page: Solver) -> None:
    # Decoding is left until later, because a flash is short.
    results, end = [], time.monotonic() + SEQUENCE_SECONDS
    while time.monotonic() < end:
        results.append(page.observe(show="image"))
    buttons = page.rows("button")
    images = [result.image for result in results]
    lit = [
        [it for it in buttons if image.getpixel(place(it)) != images[-1].getpixel(place(it))]
        for image in images
    ]
    page.batch(*(step("click", button) for flash, _ in groupby(lit) for button in flash))


@solves("ascending-numbers")
def click_the_numbers_in_order(page: Solver) -> None:
    first, *others = sorted(numbers := page.rows("button"), key=lambda row: int(row.name))
    page.click(first)
    # Squares now hide the other numbers, and are listed as those were.
    numbers.remove(first)
    squares = dict(zip(numbers, page.rows("button"), strict=True))
    page.batch(*(step("click", squares[number]) for number in others))


def signal_at(probe: Pixel, spot: Pixel) -> str:
    return next(signal for signal, radius in SIGNAL_RADII.items() if dist(probe, spot) < radius)


def most_telling_probe(spots: list[Pixel]) -> Pixel:
    sample = spots[:: 1 + len(spots) // 100]
    return min(sample, key=lambda at: max(Counter(signal_at(at, it) for it in sample).values()))


@solves("hot-cold")
def find_the_hot_spot(page: Solver) -> None:
    spots = TOUCH_AREA.pixels()
    while True:
        probe = most_telling_probe(spots)
        page.hover(probe, observe="none")
        [signal] = [row.name for row in page.rows() if row.name in SIGNAL_RADII]
        if signal == "HOT":
            page.click(probe)
            return
        spots = [spot for spot in spots if signal_at(probe, spot) == signal]
