"""A stand-in model server. It finds the tool, plays a script, and takes no other request."""

import json
import re
import threading
import traceback
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count

from wire import Json, Result, Tool, Wire

KEY = "stand-in-key"
LAST_WORDS = "The script has ended."

# It yields the arguments of each call, and is sent the result.
Script = Generator[Json, Result, None]


class Model:
    def __init__(self, wire: Wire, script: Script) -> None:
        self.wire = wire
        self.tool: Tool | None = None
        self.first_request: Json | None = None
        self.faults: list[str] = []
        self._script = script
        self._ids = (f"call_{number}" for number in count())
        self._looked_up = False
        self._awaited: str | None = None

    def reply(self, request: Json) -> list[Json]:
        assert not self.faults, "the client went on after a request was refused"
        self.first_request = self.first_request or request
        self.tool = self.tool or self.wire.tool(request)
        if self.tool is None:
            assert not self._looked_up, "looking the tool up did not load it"
            self._looked_up = True
            return self.wire.look_up(request, next(self._ids))
        result = self.wire.result(request, self._awaited) if self._awaited else None
        try:
            arguments = self._script.send(result)
        except StopIteration:
            return self.wire.say(LAST_WORDS)
        self._awaited = next(self._ids)
        return self.wire.call(arguments, self._awaited)


@contextmanager
def serving(model: Model) -> Iterator[str]:
    """Gives the server's address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["content-length"]))
            try:
                assert re.fullmatch(model.wire.path, self.path), f"unknown path {self.path}"
                assert KEY in self.headers.get(model.wire.key_header, ""), "the key is missing"
                events = model.reply(json.loads(body))
            except (AssertionError, LookupError, TypeError, ValueError):
                model.faults.append(traceback.format_exc())
                self.send_error(400)
                return
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in events:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
