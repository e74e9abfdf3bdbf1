"""What the stand-in model does in Mousepad, and what it must be told on the way."""

import io
import re
import subprocess
from pathlib import Path

from model import Script
from PIL import Image
from wire import Result

WORD = "lighthouse"
TEXT = f'The {WORD} of "Łódź"\n'


def write_note(note: Path) -> Script:
    opened = yield {"action": "open", "app": "mousepad", "path": str(note)}
    field = int(_find(r"\[(\d+)\] text area", opened))

    missing = {"role": "button", "name": "No such button"}
    failed = yield {"action": "click", "frame_id": _frame(opened), "match": missing}
    assert "code=ELEMENT_UNAVAILABLE" in failed.text, failed.text

    seen = yield {"action": "observe", "app": "mousepad"}
    steps = [
        {"action": "set_value", "element": field, "value": TEXT},
        {"action": "menu", "path": "File > Save"},
    ]
    saved = yield {"action": "batch", "frame_id": _frame(seen), "steps": steps}
    assert "steps=2/2" in saved.text, saved.text

    _check_image((yield {"action": "observe", "app": "mousepad", "show": "image"}))


def _check_image(result: Result) -> None:
    assert len(result.images) == 1, f"{len(result.images)} images came with: {result.text}"
    image = Image.open(io.BytesIO(result.images[0]))
    # A point is a pixel of this image, so a client that scaled it would make the model miss.
    assert f"{image.width}x{image.height}" == _find(r"image=(\d+x\d+)", result), image.size
    enlarged = io.BytesIO()
    image.resize((image.width * 2, image.height * 2)).save(enlarged, "PNG")
    read = subprocess.check_output(
        ["tesseract", "-", "-"], input=enlarged.getvalue(), stderr=subprocess.DEVNULL
    )
    assert WORD in read.decode(), f"the image does not show the note: {read}"


def _frame(result: Result) -> str:
    return _find(r"frame_id=(\w+)", result)


def _find(pattern: str, result: Result) -> str:
    found = re.search(pattern, result.text)
    assert found, f"no {pattern} in: {result.text}"
    return found[1]
