"""Menus with submenus, whose items are told by name or by icon."""

import re
from itertools import product

from PIL import Image, ImageChops, ImageStat
from registry import solves
from solver import Solver
from targets import match, step

YELLOW = (255, 255, 0)
TASK_HEIGHT = 210
ICON_MARGIN = 2


@solves("click-menu")
def follow_the_path(page: Solver) -> None:
    *parents, leaf = page.instruction().removeprefix("Select ").split(">")
    page.batch(
        *(step("hover", match(parent, "menu item")) for parent in parents),
        step("click", match(leaf, "menu item")),
    )


@solves("click-menu-2")
def choose_by_label_or_icon(page: Solver) -> None:
    label = re.search(r'labeled "(.+?)"', page.instruction())
    # With its only submenu open, the menu shows every item.
    page.batch(step("click", match("Menu", "button")), step("hover", "Playback"))
    page.wait(2000, until=match("Play", "menu item"))
    page.click(match(label[1], "menu item") if label else twin_of_the_icon(page.image()))


def twin_of_the_icon(image: Image.Image) -> tuple[float, float]:
    """The point below the instruction that looks most like the icon in it."""
    red, green, blue = ImageChops.difference(image, Image.new("RGB", image.size, YELLOW)).split()
    yellow = ImageChops.lighter(ImageChops.lighter(red, green), blue).point(lambda it: it == 0)
    _, _, right, bottom = yellow.getbbox()
    # Black text on yellow has no blue in it, and the grey icon has.
    ink = blue.crop((0, 0, right, bottom)).point(lambda level: level > 40).getbbox()
    icon = green.crop(
        (ink[0] - ICON_MARGIN, ink[1] - ICON_MARGIN, ink[2] + ICON_MARGIN, ink[3] + ICON_MARGIN)
    )

    def unlikeness(corner: tuple[int, int]) -> float:
        x, y = corner
        patch = green.crop((x, y, x + icon.width, y + icon.height))
        return ImageStat.Stat(ImageChops.difference(patch, icon)).sum2[0]

    x, y = min(product(range(right), range(bottom, TASK_HEIGHT)), key=unlikeness)
    return x + icon.width / 2, y + icon.height / 2
