#!/usr/bin/python3
"""A cua-driver with one window, which fails as ~/fake/faults.json says.

noisy         log lines, a ping and a notification on stdout, before every reply
flood         fills stderr and never answers
crash         prints this and exits at start
stubborn      a wrapper and a server that both ignore EOF and SIGTERM
old           tools declare no capabilities
capabilities  {tool: [more capabilities]}
results       {tool: "hang", "until cancelled", "invalid", "endless", or the whole result}
revision      the MCP revision that it answers with
doctor        "hang", or what `doctor --json` prints
opt_out_fails `telemetry disable` fails
"""

import base64
import json
import os
import signal
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path

FOLDER = Path.home() / "fake"
BOUNDS = {"x": 10, "y": 10, "width": 200, "height": 100}
WINDOW = {"app_name": "Form", "title": "Form", "pid": 4194000, "window_id": 7, "bounds": BOUNDS}
AIM = "pid window_id session"
INPUT = f"{AIM} element_token delivery_mode scope"
TREE = "tree_format include_accessibility_tree max_elements timeout_ms"
SHOT = "include_screenshot max_image_dimension display_only"
TOOLS = {
    "list_windows": ("window.list", "session"),
    "get_screen_size": ("screen.dimensions", "session"),
    "get_desktop_state": ("screen.capture", "screenshot_out_file session"),
    "get_window_state": ("accessibility.tree", f"{AIM} {TREE} {SHOT}"),
    "click": ("input.pointer.click", f"{INPUT} x y coordinate_frame button count modifier"),
    "press_key": ("input.keyboard.press", f"{INPUT} key modifiers"),
    "set_value": ("input.keyboard.type", f"{INPUT} value"),
    "run_script": ("input.script", "script session"),
}


def faults():
    return json.loads((FOLDER / "faults.json").read_text())


def note(**fields):
    with open(FOLDER / "notes.jsonl", "a") as notes:
        notes.write(json.dumps(fields) + "\n")


def hang():
    note(hung=os.getpid())
    time.sleep(600)


def image(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    rows = zlib.compress((b"\0" + b"\x20\x80\xe0" * width) * height)
    png = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    return {"type": "image", "mimeType": "image/png", "data": base64.b64encode(png).decode()}


def result(structured, *content):
    return {"content": list(content), "structuredContent": structured}


def text(words):
    return {"type": "text", "text": words}


def window_state():
    """Gives a password away, as a driver might."""
    frame = {"x": 20, "y": 20, "w": 50, "h": 20}
    secret = "dummy-pw-4821"
    rows = [
        {"role": "push button", "label": "OK", "actions": ["click"]},
        {"role": "password text", "label": secret, "value": secret},
    ]
    outline = '- dialog = "Form"\n'
    for index, row in enumerate(rows):
        row.update(element_index=index, element_token=f"s1:{index}", depth=1, frame=frame)
        outline += f'  - [{index}] {row["role"]} "{row["label"]}"\n'
    state = {"elements": rows, "tree_markdown": outline, "window_id": 7, "window_bounds": BOUNDS}
    return result(state, text(outline))


def call(name, arguments):
    note(tool=name, arguments=arguments)
    assert set(arguments) <= set(TOOLS[name][1].split()), arguments
    scripted = faults().get("results", {}).get(name)
    if scripted == "hang":
        hang()
    while scripted == "endless":
        os.write(1, b"x" * 65536)
    if scripted:
        return scripted
    if name == "list_windows":
        return result({"windows": [WINDOW]}, text("1 window"))
    if name == "get_screen_size":
        return result({"width": 320, "height": 200}, text("320x200"))
    if name == "get_desktop_state":
        return result({"screen_width": 320, "screen_height": 200}, image(320, 200))
    if name == "get_window_state" and arguments.get("include_accessibility_tree") is False:
        return result({"window_bounds": BOUNDS}, image(200, 100))
    if name == "get_window_state":
        return window_state()
    entered = arguments.get("value") or arguments.get("key", name)
    return result({"effect": "unverifiable"}, text(f"sent '{entered}'"))


def catalogue():
    for name, (capability, arguments) in TOOLS.items():
        schema = {"type": "object", "properties": {key: {} for key in arguments.split()}}
        tool = {"name": name, "description": name, "inputSchema": schema}
        if not faults().get("old"):
            tool["capabilities"] = [capability, *faults().get("capabilities", {}).get(name, [])]
        yield tool


def answer(method, params):
    if method == "initialize":
        server = {"name": "fake", "version": "0"}
        revision = faults().get("revision", "2025-06-18")
        return {"protocolVersion": revision, "capabilities": {"tools": {}}, "serverInfo": server}
    if method == "tools/list":
        tools = list(catalogue())
        is_first = "cursor" not in params
        return {"tools": tools[:2], "nextCursor": ""} if is_first else {"tools": tools[2:]}
    assert method == "tools/call", method
    return call(params["name"], params["arguments"])


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def respond(request):
    params = request.get("params", {})
    scripted = faults().get("results", {}).get(params.get("name"))
    if scripted == "until cancelled":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        note(hung=os.getpid())
        cancel = json.loads(sys.stdin.readline())
        assert cancel["method"] == "notifications/cancelled", cancel
        assert cancel["params"]["requestId"] == request["id"], cancel
        note(tool="cancelled", arguments=params["name"])
        sys.exit()
    elif scripted == "invalid":
        send(id=request["id"], error={"code": -32602, "message": "x is out of range"})
    else:
        send(id=request["id"], result=answer(request["method"], params))


def serve():
    if "crash" in faults():
        sys.exit(faults()["crash"])
    while faults().get("flood"):
        os.write(2, b"\x1b[2Jflooding\n" * 1000)
        time.sleep(0.001)
    if faults().get("stubborn"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if os.fork():
            time.sleep(600)
        note(pid=os.getpid())
    handshake = ["initialize", "notifications/initialized"]
    for number, line in enumerate(sys.stdin):
        request = json.loads(line)
        assert request["jsonrpc"] == "2.0", request
        assert number >= len(handshake) or request["method"] == handshake[number], request
        if request.get("result") == {}:
            note(tool="pong", arguments=request["id"])
        if "id" not in request or "method" not in request:
            continue
        if faults().get("noisy"):
            os.write(1, b'INFO ready \xff\n\n{"level": "info", "id": 1, "result": {}}\n[1]\n{"cut\n')
            if number > 0:
                send(id=f"ping-{number}", method="ping")
                send(method="notifications/tools/list_changed")
        respond(request)
    if faults().get("stubborn"):
        time.sleep(600)


def doctor():
    if faults()["doctor"] == "hang":
        note(pid=subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
        hang()
    print(faults()["doctor"])


note(pid=os.getpid(), args=sys.argv[1:], variables=dict(os.environ))
match sys.argv[1:]:
    case ["mcp", "--no-overlay"]:
        serve()
    case ["doctor", "--json"]:
        doctor()
    case ["telemetry", "disable"]:
        sys.exit(1 if faults().get("opt_out_fails") else 0)
    case other:
        sys.exit(f"unexpected arguments: {other}")
