"""Telling shapes, letters and digits apart, and counting or sorting them."""

from collections.abc import Iterator
from math import dist

from PIL import Image, ImageChops, ImageColor
from registry import solves
from rows import Row
from solutions._pixels import Box, boxes, find, is_dark, patches, place
from solver import Solver
from targets import match, step

COLOURS = {
    name: ImageColor.getrgb(name)
    for name in ("red", "green", "blue", "aqua", "black", "magenta", "yellow")
}
SIZES = {"small", "large"}
SMALL_HALF_SIDE = 5
LARGE_HALF_SIDE = 10


def describe_shape(image: Image.Image, shape: Row, reach: int = LARGE_HALF_SIDE) -> set[str]:
    """The words that fit it. `reach` keeps a neighbour of the same colour from counting."""
    x, y = place(shape)
    colour = ImageColor.getrgb(shape.name)

    def covers(across: int, down: int) -> bool:
        return dist(image.getpixel((x + across, y + down)), colour) < 40

    half = next((down for down in range(reach) if not covers(0, down)), reach)
    if covers(-half, -half):
        kind = "rectangle"
    else:
        kind = "triangle" if covers(1 - half, half - 1) else "circle"
    names = {name for name, known in COLOURS.items() if known == colour}
    return {"item", "shape", kind, "large" if half > SMALL_HALF_SIDE + 2 else "small", *names}


def describe_character(character: Row) -> set[str]:
    return {"item", character.name, "digit" if character.name.isdigit() else "letter"}


def size_and_colour(page: Solver, image: Image.Image, character: Row) -> set[str]:
    # The tree does not say where text is, but selecting it shows that.
    selected = page.call("select_text", character, text=character.name, observe="image").image
    changed = find(ImageChops.difference(image, selected), any)
    box = max(boxes(changed, least_side=2), key=lambda box: box.height)
    # Neighbours may reach into the top and the bottom.
    middle = Box(box.left, box.top + box.height // 4, box.right, box.bottom - box.height // 4)
    inks = [[255 - level for level in image.getpixel(pixel)] for pixel in middle.pixels()]
    ink = [sum(channel) for channel in zip(*inks)]

    # Thin strokes are pale, so only the proportions tell the colour.
    def unlikeness(name: str) -> float:
        return dist([it / max(ink) for it in ink], [1 - it / 255 for it in COLOURS[name]])

    return {"large" if box.height > 17 else "small", min(COLOURS, key=unlikeness)}


def fitting(page: Solver, items: list[Row], description: str) -> Iterator[Row]:
    words = set(description.split())
    looks = words & {*SIZES, *COLOURS}
    image = page.image()
    for item in items:
        if place(item):
            fits = words <= describe_shape(image, item)
        else:
            fits = words - looks <= describe_character(item) and (
                not looks or looks <= size_and_colour(page, image, item)
            )
        if fits:
            yield item


@solves("click-shape")
def click_the_described_item(page: Solver) -> None:
    description = page.instruction().removeprefix("Click on a ")
    page.click(next(fitting(page, page.rows("button"), description)))


@solves("count-shape")
def count_the_described_items(page: Solver) -> None:
    [description] = page.asked(r"How many (.+?)s are there")
    buttons = page.rows("button")
    items, answers = buttons[:-5], buttons[-5:]
    count = len(list(fitting(page, items, description)))
    page.click({int(answer.name): answer for answer in answers}[count])


@solves("identify-shape")
def name_the_figure(page: Solver) -> None:
    figure, *answers = page.rows("button")
    if place(figure):
        words = describe_shape(page.image(), figure, reach=20)
    else:
        words = {"number" if figure.name.isdigit() else "letter"}
    page.click(next(answer for answer in answers if answer.name.lower() in words))


@solves("drag-shapes", "drag-shapes-2")
def sort_the_shapes_into_boxes(page: Solver) -> None:
    [word] = page.asked(r"Drag all (\w+?)s? ")
    *shapes, submit = page.rows("button")
    image = page.image()
    first, *second = boxes(find(image, is_dark), least_side=40)
    for shape in shapes:
        if word in describe_shape(image, shape):
            page.drag(shape, first.centre)
        elif second:
            page.drag(shape, second[0].centre)
    page.click(submit)


@solves("visual-addition")
def count_the_blocks(page: Solver) -> None:
    blocks = patches(find(page.image(), lambda colour: colour[2] - colour[0] > 100))
    count = sum(len(block) > 50 for block in blocks)
    [field] = page.rows("entry")
    page.batch(step("set_value", field, value=str(count)), step("click", match("Submit", "button")))


@solves("number-checkboxes")
def copy_the_pattern(page: Solver) -> None:
    image = page.image()
    [example] = boxes(find(image, is_dark), least_side=50)
    cells = boxes(find(image, lambda colour: min(colour) > 80, example), least_side=8)
    # The tops of one line's cells may differ a little.
    lines = [sorted(cells[start : start + 4]) for start in range(0, len(cells), 4)]
    lit = [min(image.getpixel(cell.centre)) > 200 for line in lines for cell in line]
    ticks = [box for box, is_lit in zip(page.rows("checkbox"), lit, strict=True) if is_lit]
    page.batch(*(step("click", box) for box in ticks))
    page.click("Submit")
