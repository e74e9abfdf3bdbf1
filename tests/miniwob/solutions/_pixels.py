"""Finds things in an image of a task, which has an instruction above an area to work in."""

import re
from collections.abc import Callable, Collection
from itertools import product
from statistics import fmean
from typing import NamedTuple

from PIL import Image
from rows import Row

Colour = tuple[int, int, int]
Point = tuple[float, float]
Pixel = tuple[int, int]
NEIGHBOURS = list(product((-1, 0, 1), repeat=2))


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def pixels(self) -> list[Pixel]:
        return list(product(range(self.left, self.right), range(self.top, self.bottom)))


INSTRUCTION = Box(0, 0, 160, 50)
AREA = Box(0, 50, 160, 210)


def is_dark(colour: Colour) -> bool:
    return max(colour) < 60


def is_ink(colour: Colour) -> bool:
    return min(colour) < 160


def find(image: Image.Image, fits: Callable[[Colour], bool], within: Box = AREA) -> set[Pixel]:
    colours = image.load()
    return {pixel for pixel in within.pixels() if fits(colours[pixel])}


def solid(pixels: set[Pixel]) -> set[Pixel]:
    """Leaves out edges, and so all thin lines."""
    return {(x, y) for x, y in pixels if all((x + i, y + j) in pixels for i, j in NEIGHBOURS)}


def patches(pixels: set[Pixel]) -> list[set[Pixel]]:
    """The groups of pixels that touch."""
    unseen, groups = set(pixels), []
    while unseen:
        group = [unseen.pop()]
        for x, y in group:
            touching = unseen.intersection((x + i, y + j) for i, j in NEIGHBOURS)
            unseen -= touching
            group.extend(touching)
        groups.append(set(group))
    return groups


def bounds(pixels: Collection[Pixel]) -> Box:
    xs, ys = zip(*pixels)
    return Box(min(xs), min(ys), max(xs) + 1, max(ys) + 1)


def centroid(pixels: Collection[Pixel]) -> Point:
    xs, ys = zip(*pixels)
    return fmean(xs) + 0.5, fmean(ys) + 0.5


def boxes(pixels: set[Pixel], least_side: int) -> list[Box]:
    """Those of the larger patches, in reading order."""
    large = [it for it in map(bounds, patches(pixels)) if min(it.width, it.height) >= least_side]
    return sorted(large, key=lambda box: (box.top, box.left))


def place(row: Row) -> Pixel | None:
    """Where the tree says that an element without text is."""
    found = re.fullmatch(r"at (\d+),(\d+)", row.value)
    return (int(found[1]), int(found[2])) if found else None
