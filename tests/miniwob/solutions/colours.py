"""Picking things by their colour."""

from collections import Counter

from PIL import ImageColor
from registry import solves
from solutions._pixels import INSTRUCTION, boxes, find
from solver import Solver
from targets import step


@solves("click-color")
def click_the_box_of_a_colour(page: Solver) -> None:
    buttons = page.rows("button")
    samples, choices = buttons[:-4], buttons[-4:]
    [colour] = [sample.name for sample in samples] or page.asked(r"on the \W*(\w+)\W* colored")
    wanted = ImageColor.getrgb(colour)
    page.click(next(box for box in choices if ImageColor.getrgb(box.name) == wanted))


@solves("click-shades")
def click_every_shade(page: Solver) -> None:
    [colour] = page.asked(r"shades of (\w+)")
    channel = ["red", "green", "blue"].index(colour)
    *swatches, submit = page.rows("button")
    shades = [it for it in swatches if (rgb := ImageColor.getrgb(it.name))[channel] == max(rgb)]
    page.batch(*(step("click", button) for button in [*shades, submit]))


def enter_colour(page: Solver, colour: tuple[int, ...]) -> None:
    [field] = page.rows("entry")
    page.set_value(field, bytes(colour).hex().upper())
    page.click("Submit")


@solves("use-colorwheel")
def enter_the_named_colour(page: Solver) -> None:
    [name] = page.asked(r"Select (\w+) with")
    enter_colour(page, ImageColor.getrgb(name))


@solves("use-colorwheel-2")
def enter_the_shown_colour(page: Solver) -> None:
    image = page.image()
    counts = Counter(map(image.getpixel, INSTRUCTION.pixels()))
    for colour, _ in counts.most_common()[1:]:
        pixels = find(image, colour.__eq__, INSTRUCTION)
        if any(pixels.issuperset(box.pixels()) for box in boxes(pixels, least_side=8)):
            return enter_colour(page, colour)
    raise LookupError("the instruction shows no sample")
