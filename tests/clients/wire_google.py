"""Google's Gemini API, as Gemini CLI speaks it."""

import base64

from wire import Json, Result, Tool, only

NAME = "mcp_computer_computer"


class GenerateContent:
    path = r"/v1beta/models/[\w.-]+:streamGenerateContent\?alt=sse"
    key_header = "x-goog-api-key"

    def tool(self, request: Json) -> Tool | None:
        for tool in (tool for group in request["tools"] for tool in group["functionDeclarations"]):
            if tool["name"] == NAME:
                return Tool(tool["description"], tool["parametersJsonSchema"])
        return None

    def look_up(self, request: Json, call_id: str) -> list[Json]:
        raise AssertionError("the tool is not declared, and this client has no search for tools")

    def call(self, arguments: Json, call_id: str) -> list[Json]:
        # The client adds this argument to every tool's schema, so its models send it.
        arguments = arguments | {"wait_for_previous": True}
        return _reply({"functionCall": {"id": call_id, "name": NAME, "args": arguments}})

    def result(self, request: Json, call_id: str) -> Result:
        parts = request["contents"][-1]["parts"]
        answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
        answer = only([answer for answer in answers if answer["id"] == call_id], call_id)
        media = [part for part in parts + answer.get("parts", []) if "inlineData" in part]
        return Result(
            "\n".join(answer["response"].values()),
            [base64.b64decode(part["inlineData"]["data"]) for part in media],
        )

    def say(self, text: str) -> list[Json]:
        return _reply({"text": text})


def _reply(part: Json) -> list[Json]:
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1}}]
