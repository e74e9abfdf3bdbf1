"""What the stand-in model needs from a provider's wire format."""

from dataclasses import dataclass
from typing import Any, Protocol

Json = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    """The `computer` tool as the model was shown it. Codex may write the schema as TypeScript."""

    description: str
    schema: Json | None


@dataclass(frozen=True)
class Result:
    text: str
    images: list[bytes]


class Wire(Protocol):
    """Reads a request's body, and writes the events of a streamed reply."""

    path: str
    key_header: str

    def tool(self, request: Json) -> Tool | None:
        """The tool, unless the model has yet to look it up."""

    def look_up(self, request: Json, call_id: str) -> list[Json]: ...

    def call(self, arguments: Json, call_id: str) -> list[Json]: ...

    def result(self, request: Json, call_id: str) -> Result: ...

    def say(self, text: str) -> list[Json]: ...


def only(found: list[Any], what: str) -> Any:
    assert len(found) == 1, f"the request has {len(found)} of {what}"
    return found[0]
