"""What one call of the `computer` tool gave."""

import io
import json
import re
from dataclasses import dataclass

from PIL import Image
from rows import QUOTED, Row, parse

PAIR = re.compile(rf"(\w+)=({QUOTED}|\S+)")


@dataclass(frozen=True)
class Result:
    text: str
    png: bytes | None
    failed: bool

    @property
    def pairs(self) -> dict[str, str]:
        """Those of the line that names the result's frame, which an error's line may precede."""
        lines = (line for line in self.text.split("\n") if line.startswith("frame_id="))
        return {
            key: json.loads(value) if value.startswith('"') else value
            for key, value in PAIR.findall(next(lines, ""))
        }

    @property
    def rows(self) -> list[Row]:
        return parse(self.text)

    @property
    def image(self) -> Image.Image:
        if self.png is None:
            raise LookupError(f"no image came with: {self.text}")
        return Image.open(io.BytesIO(self.png)).convert("RGB")
