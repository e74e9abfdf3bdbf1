"""What the instrumented apps share: they take the sweep's orders, and note what happens to them.

Positions are in the toolkit's own units, from the corner of the part's window.
"""

import http.client
import json
import queue
import socket
import sys
import threading
import time
import traceback

SIZE = (640, 440)


class Stage:
    def __init__(self):
        self.parts, self.widgets, self.events = {}, {}, []
        self.seed, self.reactions, self.delay, self.delayed = 0, 0, 0, False
        self.obeying = False
        self.answers = queue.Queue()
        threading.Thread(target=self.take_orders, daemon=True).start()

    def take_orders(self):
        sweep = http.client.HTTPConnection(sys.argv[1])
        sweep.connect()
        sweep.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while True:
            sweep.request("POST", "/next", json.dumps(self.answers.get()).encode())
            order = json.loads(sweep.getresponse().read())
            self.soon(lambda order=order: self.obey(order))

    def obey(self, order):
        self.obeying = True
        try:
            answer = getattr(self, "do_" + order.pop("do"))(**order)
        except Exception:  # noqa: BLE001 - the sweep fails with it
            answer = {"broken": traceback.format_exc()}
        self.obeying = False
        if answer is None:
            self.when_drawn(lambda: self.answers.put({}))
        else:
            self.answers.put(answer)

    def do_begin(self, seed, delay_ms):
        for root in [key for key, part in self.parts.items() if part["parent"] is None]:
            self.do_remove(root)
        self.seed, self.reactions, self.delay = seed, 0, delay_ms / 1000
        self.say(f"Layout {seed}")

    def say(self, text):
        self.write(self.status, text)

    def do_add(self, parts):
        for part in parts:
            self.parts[part["id"]] = part
            self.widgets[part["id"]] = self.make(part, self.widgets.get(part["parent"]))

    def do_remove(self, root):
        widget, part = self.widgets[root], self.parts[root]
        for key in [key for key in self.parts if self.root_of(key) == root]:
            del self.widgets[key]
        self.parts = {key: self.parts[key] for key in self.widgets}
        self.destroy(part, widget)

    def do_swap(self, pair, what):
        one, other = (self.parts[key] for key in pair)
        one[what], other[what] = other[what], one[what]
        for part in one, other:
            self.update(part, self.widgets[part["id"]])

    def do_look(self):
        events, self.events, self.delayed = self.events, [], False
        states = {
            key: {"name": part["name"], **self.state(part, self.widgets[key])}
            for key, part in self.parts.items()
        }
        return {"events": events, "parts": states}

    def do_reaches(self, wanted, points):
        dialogs = [key for key, it in self.parts.items() if it["kind"] == "dialog"]
        if dialogs and self.root_of(wanted[0]) not in dialogs:
            return {"reaches": False}
        window = self.widgets[dialogs[0]] if dialogs else self.window
        return {"reaches": any(self.hit(window, x, y) in wanted for x, y in points)}

    def root_of(self, key):
        parent = self.parts[key]["parent"]
        return key if parent is None else self.root_of(parent)

    def children(self, key):
        return [child for child, part in self.parts.items() if part["parent"] == key]

    def key_of(self, widget):
        return next((key for key, own in self.widgets.items() if own is widget), None)

    def note(self, what, part, button=1, control=False):
        self.events.append({"what": what, "part": part, "button": button, "control": control})
        if what != "release":
            self.react()

    def react(self, *_):
        """Shows that something happened. A slow app first hangs, once for each input."""
        if self.obeying:
            return
        if not self.delayed:
            self.delayed = True
            time.sleep(self.delay)
        self.reactions += 1
        self.say(f"Layout {self.seed}, reaction {self.reactions}")
        for key, part in self.parts.items():
            if part["kind"] == "label" and self.parts[part["parent"]]["kind"] == "dialog":
                self.write(self.widgets[key], f"Reaction {self.reactions}")
