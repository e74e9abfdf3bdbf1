"""Text to select, style or scroll."""

import colorsys
import re

from PIL import ImageColor
from registry import solves
from rows import Row
from solver import Solver
from targets import match

STYLE_BUTTONS = {"bold": "ql bold", "italics": "ql italic", "underlined": "ql underline"}


@solves("highlight-text", "highlight-text-2")
def select_the_paragraph(page: Solver) -> None:
    position = re.search(r"\d", page.instruction())
    _, *paragraphs = page.rows("label")
    paragraph = paragraphs[int(position[0]) - 1 if position else 0]
    page.call("select_text", paragraph, text=paragraph.name)
    page.click("Submit")


@solves("scroll-text-2")
def scroll_to_one_end(page: Solver) -> None:
    [end] = page.asked(r"to the (top|bottom)")
    [area] = page.rows("text area")
    direction, more = ("up", "more-above") if end == "top" else ("down", "more-below")
    page.scroll(area, direction=direction, pages=10)
    while more in page.rows("text area")[0].states:
        page.scroll(area, direction=direction, pages=10)
    page.click("Submit")


def pick_colour(page: Solver, colour: str) -> None:
    def hue(name: str) -> float:
        return colorsys.rgb_to_hsv(*ImageColor.getrgb(name))[0]

    def distance(swatch: Row) -> float:
        return abs(hue(swatch.name) - hue(colour))

    page.click("ql picker label")
    swatches = [button for button in page.rows("button") if button.name.startswith("#")]
    # The first line has the pure colours.
    page.click(min((it for it in swatches if it.line == swatches[0].line), key=distance))


@solves("text-editor")
def style_the_text(page: Solver) -> None:
    word, kind, style = page.asked(r"(?:everything|the text (\S+)) the (style|color) (\w+)")
    [editor] = page.rows("text area")
    if word:
        # The word may also be a part of another, or be there twice.
        found = re.search(rf"(?<!\S){re.escape(word)}(?!\S)", editor.value)
        before, after = editor.value[: found.start()], editor.value[found.end() :]
        page.call("select_text", editor, text=word, prefix=before, suffix=after)
    else:
        page.call("select_text", editor, text=editor.value)
    if kind == "color":
        pick_colour(page, style)
    else:
        page.click(STYLE_BUTTONS[style])
    page.click(match("Submit", "button"))
