"""A Chat Completions server that replays recorded calls, and refuses a request that is amiss."""

import json
import re
import threading
from collections import Counter
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from targets import Arguments

KEY = "key-of-the-stand-in"
INPUT_TOKENS, OUTPUT_TOKENS = 1000, 20
LAST_WORDS = '<script>alert("done")</script> & <b>more</b>'
FIELDS = {"model", "stream", "stream_options", "max_tokens", "tools", "messages"}
FILE_TOOLS = {
    *("read_file", "list_directory", "find_files", "search_in_file"),
    *("write_file", "create_file", "edit_file"),
}
Message = dict[str, Any]


class StandIn(ThreadingHTTPServer):
    def __init__(self, scripts: dict[str, list[Arguments]]) -> None:
        """`scripts` has the calls for each task, by a part of its instruction."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.scripts = scripts
        self.begun: Counter[str] = Counter()
        self.faults: list[str] = []
        self.silent_at: tuple[str, int] | None = None
        """A task, and the number of replies after which it gets no more."""
        self.is_silent = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def reply(self, request: dict[str, Any]) -> Message | None:
        assert request.keys() <= FIELDS and request["stream"], (
            f"fields: {list(request)}"
        )
        tools = {tool["function"]["name"] for tool in request["tools"]}
        assert tools - FILE_TOOLS == {"computer"}, f"tools: {tools}"
        messages = request["messages"]
        instruction = _text(messages[1]).rpartition("</runtime_notice>")[2].strip()
        [task] = [part for part in self.scripts if part in instruction]
        results = [message for message in messages if message["role"] == "tool"]
        step = len(results)
        answered = [result["tool_call_id"] for result in results]
        assert answered == [f"call_{it}" for it in range(step)], f"results: {answered}"

        self.begun[task] += step == 0
        if self.silent_at == (task, step):
            return None
        if step == len(self.scripts[task]):
            return {"content": LAST_WORDS}
        arguments = _renewed(
            self.scripts[task][step], instruction, "\n".join(map(_text, results))
        )
        function = {"name": "computer", "arguments": json.dumps(arguments)}
        call = {
            "index": 0,
            "id": f"call_{step}",
            "type": "function",
            "function": function,
        }
        return {"tool_calls": [call]}


def _text(message: Message) -> str:
    content = message["content"]
    return (
        content
        if isinstance(content, str)
        else "".join(it.get("text", "") for it in content)
    )


def _renewed(call: Arguments, instruction: str, results: str) -> Arguments:
    """Addresses, frames and process ids differ from one run to the next."""
    call = dict(call)
    if "url" in call:
        [call["url"]] = re.findall(r"http://\S+", instruction)
    if "frame_id" in call:
        call["frame_id"] = re.findall(r"\bframe_id=(\w+)", results)[-1]
    if "pid" in call:
        call["pid"] = int(re.findall(r"\bpid=(\d+)", results)[-1])
    return call


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.headers["authorization"] != f"Bearer {KEY}":
            self.send_error(HTTPStatus.UNAUTHORIZED)
            return
        try:
            assert self.path == "/v1/chat/completions", self.path
            delta = self.server.reply(json.loads(body))
        except (AssertionError, LookupError, ValueError) as fault:
            self.server.faults.append(repr(fault))
            self.send_error(HTTPStatus.BAD_REQUEST)
            return
        if delta is None:
            self.server.is_silent.set()
            # Returns when `agent` hangs up.
            self.rfile.read()
        else:
            self._stream(delta)

    def log_message(self, *_: object) -> None:
        pass

    def _stream(self, delta: Message) -> None:
        finish = "tool_calls" if "tool_calls" in delta else "stop"
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        chunks = [
            {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]},
            {"choices": [], "usage": usage},
        ]
        self.send_response(HTTPStatus.OK)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for data in [*map(json.dumps, chunks), "[DONE]"]:
            self.wfile.write(f"data: {data}\n\n".encode())
