"""An MCP client for `agent mcp`, over its standard streams."""

import base64
import json
import queue
import threading
from typing import IO, Any

from result import Result

ANSWER_SECONDS = 90


class Client:
    def __init__(self, to_server: IO[bytes], from_server: IO[bytes]) -> None:
        self._to_server = to_server
        self._lines: queue.Queue[bytes | None] = queue.Queue()
        self._requests = 0
        threading.Thread(target=self._listen, args=[from_server], daemon=True).start()
        about = {"name": "miniwob", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}
        self._request("initialize", hello)
        self._send({"method": "notifications/initialized"})

    def call(self, arguments: dict[str, Any]) -> Result:
        answer = self._request("tools/call", {"name": "computer", "arguments": arguments})
        parts = answer["content"]
        images = (base64.b64decode(part["data"]) for part in parts if "data" in part)
        text = "\n".join(part["text"] for part in parts if "text" in part)
        return Result(text, next(images, None), failed=answer.get("isError", False))

    def _request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": params})
        message = self._receive()
        while message.get("id") != self._requests:
            message = self._receive()
        if "error" in message:
            raise ConnectionError(f"agent mcp refused {method}: {message['error']}")
        return message["result"]

    def _send(self, message: dict[str, Any]) -> None:
        self._to_server.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._to_server.flush()

    def _receive(self) -> dict[str, Any]:
        try:
            line = self._lines.get(timeout=ANSWER_SECONDS)
        except queue.Empty:
            raise TimeoutError(f"agent mcp was silent for {ANSWER_SECONDS} s") from None
        if line is None:
            raise ConnectionError("agent mcp has ended")
        return json.loads(line)

    def _listen(self, from_server: IO[bytes]) -> None:
        for line in from_server:
            self._lines.put(line)
        self._lines.put(None)
