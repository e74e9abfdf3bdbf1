"""Marking points and drawing lines in a figure."""

import cmath
import math
from collections.abc import Callable

from registry import solves
from solutions._pixels import (
    Box,
    Pixel,
    bounds,
    centroid,
    find,
    is_ink,
    patches,
    place,
    solid,
)
from solver import Solver

FIGURE = Box(2, 52, 152, 178)
# The pages draw a mark this far below and to the right of the click.
MARK_OFFSET = 2 + 2j


def dots(page: Solver) -> list[complex]:
    """Their centres, with the blue one first."""
    image = page.image()
    blue = find(image, lambda colour: colour[2] - colour[0] > 128, FIGURE)
    # Dots are thicker than the lines between them, even where two lines meet.
    cores = patches(solid(solid(find(image, is_ink, FIGURE._replace(left=0)))))
    cores.sort(key=lambda core: (-len(core & blue), -len(core)))
    return [complex(*centroid(core)) for core in cores]


def mark_the_best_point(page: Solver, error: Callable[[complex], float]) -> None:
    page.click(min(FIGURE.pixels(), key=lambda pixel: error(complex(*pixel) + MARK_OFFSET)))
    page.click("Submit")


def mark_a_direction(page: Solver, vertex: complex, *directions: complex) -> None:
    def error(point: complex) -> float:
        arm = point - vertex
        turn = min(abs(cmath.phase(arm / direction)) for direction in directions)
        # A short arm's direction is the less certain.
        return turn + 1 / (abs(arm) + 0.1)

    mark_the_best_point(page, error)


@solves("find-midpoint")
def mark_the_midpoint(page: Solver) -> None:
    one, other = dots(page)
    mark_the_best_point(page, lambda point: abs(point - (one + other) / 2))


@solves("circle-center")
def mark_the_centre(page: Solver) -> None:
    circle = bounds(find(page.image(), is_ink, FIGURE))
    mark_the_best_point(page, lambda point: abs(point - complex(*circle.centre)))


@solves("right-angle")
def mark_a_right_angle(page: Solver) -> None:
    vertex, end = dots(page)
    mark_a_direction(page, vertex, (end - vertex) * 1j, (end - vertex) * -1j)


@solves("bisect-angle")
def mark_the_bisector(page: Solver) -> None:
    vertex, *ends = dots(page)
    ends = sorted(ends, key=lambda end: abs(end - vertex))[-2:]
    mark_a_direction(page, vertex, sum((end - vertex) / abs(end - vertex) for end in ends))


@solves("count-sides")
def count_the_sides(page: Solver) -> None:
    outline = find(page.image(), is_ink, FIGURE._replace(bottom=155))
    centre = complex(*centroid(outline))
    spokes = [cmath.polar(complex(x + 0.5, y + 0.5) - centre) for x, y in outline]
    mean = sum(length for length, _ in spokes) / len(spokes)

    # Once round the outline, the distance from the centre peaks once for each side.
    def strength(peaks: int) -> float:
        return abs(sum(cmath.rect(length - mean, peaks * angle) for length, angle in spokes))

    page.click(max(page.rows("button"), key=lambda button: strength(int(button.name))))


@solves("grid-coordinate")
def click_the_coordinate(page: Solver) -> None:
    x, y = map(int, page.asked(r"\((-?\d),(-?\d)\)"))
    points = {at: row for row in page.rows("button") if (at := place(row))}
    columns, lines = (sorted(set(axis)) for axis in zip(*points))
    page.click(points[columns[len(columns) // 2 + x], lines[len(lines) // 2 - y]])


def coloured_dot(page: Solver) -> Pixel:
    x, y = centroid(find(page.image(), lambda colour: max(colour) - min(colour) > 100, FIGURE))
    return round(x), round(y)


@solves("draw-line")
def draw_a_line_through_the_dot(page: Solver) -> None:
    [direction] = page.asked(r"Draw a (\w+) line")
    x, y = coloured_dot(page)
    start, end = ((6, y), (150, y)) if direction == "horizontal" else ((x, 56), (x, 160))
    page.drag(start, end, (x, y))
    page.click("Submit")


@solves("draw-circle")
def draw_a_circle_round_the_dot(page: Solver) -> None:
    x, y = coloured_dot(page)
    radius, corners = 18, 16
    angles = (math.tau * corner / corners for corner in range(corners))
    start, *via = [(x + radius * math.cos(it), y + radius * math.sin(it)) for it in angles]
    page.drag(start, start, *via)
    page.click("Submit")
