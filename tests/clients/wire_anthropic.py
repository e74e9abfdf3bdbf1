"""Anthropic's Messages API, as Claude Code speaks it."""

import base64
import json

from wire import Json, Result, Tool, only

NAME = "mcp__computer__computer"


class Messages:
    path = r"/v1/messages(\?beta=true)?"
    key_header = "x-api-key"

    def tool(self, request: Json) -> Tool | None:
        loaded = [
            part.get("tool_name")
            for block in _results(request)
            for part in _parts(block["content"])
        ]
        for tool in request["tools"]:
            if tool["name"] == NAME and (NAME in loaded or not tool.get("defer_loading")):
                return Tool(tool["description"], tool["input_schema"])
        return None

    def look_up(self, request: Json, call_id: str) -> list[Json]:
        assert NAME in json.dumps(request["messages"]), "the tool is not among the deferred ones"
        return _use("ToolSearch", {"query": f"select:{NAME}"}, call_id)

    def call(self, arguments: Json, call_id: str) -> list[Json]:
        return _use(NAME, arguments, call_id)

    def result(self, request: Json, call_id: str) -> Result:
        block = only([b for b in _results(request) if b["tool_use_id"] == call_id], call_id)
        parts = _parts(block["content"])
        return Result(
            "\n".join(part["text"] for part in parts if part["type"] == "text"),
            [base64.b64decode(part["source"]["data"]) for part in parts if part["type"] == "image"],
        )

    def say(self, text: str) -> list[Json]:
        return _reply(
            {"type": "text", "text": ""}, {"type": "text_delta", "text": text}, "end_turn"
        )


def _parts(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _results(request: Json) -> list[Json]:
    blocks = (block for message in request["messages"] for block in _parts(message["content"]))
    return [block for block in blocks if block["type"] == "tool_result"]


def _use(name: str, arguments: Json, call_id: str) -> list[Json]:
    block = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
    delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    return _reply(block, delta, "tool_use")


def _reply(block: Json, delta: Json, stop_reason: str) -> list[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{block.get('id', 'last')}",
        "type": "message",
        "role": "assistant",
        "model": "stand-in",
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]
