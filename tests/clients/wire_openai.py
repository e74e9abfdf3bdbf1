"""OpenAI's Responses API, in the two ways that Codex offers MCP tools over it."""

import base64
import json

from wire import Json, Result, Tool, only

NAMESPACE = "mcp__computer"
SCRIPT_NAME = f"{NAMESPACE}__computer"


class Responses:
    path = "/v1/responses"
    key_header = "authorization"

    def result(self, request: Json, call_id: str) -> Result:
        answers = [i for i in request["input"] if i.get("call_id") == call_id and "output" in i]
        output = only(answers, call_id)["output"]
        if isinstance(output, str):
            return Result(output, [])
        urls = [part["image_url"] for part in output if part["type"] == "input_image"]
        return Result(
            "\n".join(part["text"] for part in output if part["type"] == "input_text"),
            [base64.b64decode(url.partition(";base64,")[2]) for url in urls],
        )

    def say(self, text: str) -> list[Json]:
        content = [{"type": "output_text", "text": text}]
        return _reply({"type": "message", "role": "assistant", "content": content})


class Scripts(Responses):
    """The model reaches tools only from JavaScript, which it gives to the tool `exec`."""

    def __init__(self) -> None:
        self._look_up_id: str | None = None

    def tool(self, request: Json) -> Tool | None:
        if self._look_up_id is None:
            return None
        return Tool(self.result(request, self._look_up_id).text, None)

    def look_up(self, request: Json, call_id: str) -> list[Json]:
        assert NAMESPACE in json.dumps(request["input"]), "the server is not named to the model"
        self._look_up_id = call_id
        return _exec(f"text(ALL_TOOLS.find(t => t.name == '{SCRIPT_NAME}').description)", call_id)

    def call(self, arguments: Json, call_id: str) -> list[Json]:
        script = f"""
            const result = await tools.{SCRIPT_NAME}({json.dumps(arguments)});
            for (const part of result.content) part.type == "image" ? image(part) : text(part.text);
        """
        return _exec(script, call_id)


class Functions(Responses):
    """The model searches for a tool, and then calls it as a function."""

    def tool(self, request: Json) -> Tool | None:
        found = (i["tools"] for i in request["input"] if i["type"] == "tool_search_output")
        for group in (group for groups in found for group in groups):
            if group["name"] == NAMESPACE:
                tool = only(group["tools"], "the server's tools")
                return Tool(tool["description"], tool["parameters"])
        return None

    def look_up(self, request: Json, call_id: str) -> list[Json]:
        assert NAMESPACE in json.dumps(request), "the server is not named to the model"
        search = {"type": "tool_search_call", "execution": "client", "call_id": call_id}
        return _reply(search | {"arguments": {"query": "computer desktop"}})

    def call(self, arguments: Json, call_id: str) -> list[Json]:
        function = {"type": "function_call", "namespace": NAMESPACE, "name": "computer"}
        return _reply(function | {"call_id": call_id, "arguments": json.dumps(arguments)})


def _exec(script: str, call_id: str) -> list[Json]:
    return _reply({"type": "custom_tool_call", "name": "exec", "call_id": call_id, "input": script})


def _reply(item: Json) -> list[Json]:
    response = {"id": f"resp_{item.get('call_id', 'last')}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]
