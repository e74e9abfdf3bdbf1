"""All that a solution gets: the `computer` tool, aimed at one tab."""

import json
import re
import time
from collections.abc import Callable
from typing import Any

from PIL import Image
from result import Result
from rows import Row
from targets import Arguments, Target, aim, drag_step, has_point, step

NEED_NO_FRAME = {"open", "observe", "apps", "windows"}


class CallFailed(Exception):
    """The tool answered with an error, whose text this has."""


class Solver:
    def __init__(self, tool: Callable[[Arguments], Result], *, verbose: bool) -> None:
        self._tool = tool
        self._verbose = verbose
        self._frame: dict[str, str] = {}
        self._deadline = float("inf")
        self.calls = 0
        self.text_bytes = 0

    @property
    def frame_id(self) -> str:
        return self._frame["frame_id"]

    def begin(self, url: str, seconds: float) -> None:
        """For the runner: loads an episode's page, and starts its counts and its time."""
        self.calls = self.text_bytes = 0
        self._deadline = time.monotonic() + seconds
        if self._frame:
            self.call("navigate", url=url, observe="tree")
        else:
            self.call("open", url=url)

    def call(self, action: str, target: Target | None = None, **arguments: Any) -> Result:
        """Any action, on the latest frame. A point needs an image, so one is taken if need be."""
        request = step(action, target, **arguments)
        if action not in NEED_NO_FRAME and "frame_id" not in request:
            if has_point(request) and "image" not in self._frame:
                self.observe(show="image")
            request["frame_id"] = self.frame_id
        result = self._send(request)
        # A zoom's points are not the viewport's, and a `read` repeats a frame without its image.
        frame = result.pairs
        if frame and action != "zoom" and frame["frame_id"] != self._frame.get("frame_id"):
            self._frame = frame
        if result.failed:
            raise CallFailed(result.text)
        return result

    def observe(self, **arguments: Any) -> Result:
        return self.call("observe", pid=int(self._frame["pid"]), **arguments)

    def rows(self, role: str | None = None) -> list[Row]:
        """What shows now, from a whole tree."""
        rows = self.observe(show="tree", full=True).rows
        return [row for row in rows if role in (None, row.role)]

    def image(self) -> Image.Image:
        """The viewport now, in RGB. Its pixels are the points that inputs take."""
        return self.observe(show="image").image

    def read(self, target: Target | None = None, **arguments: Any) -> str:
        """All the text of the page or of a target, as Markdown."""
        text = self.call("read", target, **arguments).text
        lines = re.findall(r"^> ?(.*)$", text, re.MULTILINE)
        if more := re.search(r"^next offset=(\d+)", text, re.MULTILINE):
            lines.append(self.read(target, **{**arguments, "offset": int(more[1])}))
        return "\n".join(lines)

    def instruction(self) -> str:
        """The page's first line. Use `asked` for an instruction that has several."""
        return self.read().strip().partition("\n")[0]

    def asked(self, pattern: str) -> tuple[str, ...]:
        """The groups of a pattern in the page's text, where all spacing is one blank."""
        text = " ".join(self.read().split())
        if found := re.search(pattern, text):
            return found.groups()
        raise LookupError(f"{pattern!r} is not in {text!r}")

    def click(self, target: Target, **arguments: Any) -> Result:
        return self.call("click", target, **arguments)

    def hover(self, target: Target, **arguments: Any) -> Result:
        return self.call("hover", target, **arguments)

    def scroll(self, target: Target, **arguments: Any) -> Result:
        return self.call("scroll", target, **arguments)

    def set_value(self, target: Target, value: str, **arguments: Any) -> Result:
        return self.call("set_value", target, value=value, **arguments)

    def type(self, text: str, **arguments: Any) -> Result:
        return self.call("type", text=text, **arguments)

    def key(self, key: str, **arguments: Any) -> Result:
        return self.call("key", key=key, **arguments)

    def drag(self, start: Target, end: Target, *via: tuple[float, float], **more: Any) -> Result:
        return self.call(**drag_step(start, end, *via), **more)

    def batch(self, *steps: Arguments, **arguments: Any) -> Result:
        """Takes what `targets.step` and `targets.drag_step` give."""
        return self.call("batch", steps=list(steps), **arguments)

    def wait(self, duration_ms: int, until: Target | None = None) -> Result:
        """`until` may also be `{"text": "a part"}`."""
        condition = {} if until is None else {"until": aim(until)}
        return self.call("wait", duration_ms=duration_ms, **condition)

    def _send(self, request: Arguments) -> Result:
        if time.monotonic() > self._deadline:
            raise TimeoutError("the episode's time is up")
        if self._verbose:
            print(">", json.dumps(request, ensure_ascii=False))
        result = self._tool(request)
        self.calls += 1
        self.text_bytes += len(result.text.encode())
        if self._verbose:
            print(result.text, end="\n\n")
        return result
