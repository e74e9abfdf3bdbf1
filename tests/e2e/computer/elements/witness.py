"""Prints each showing element of the process argv[1] as a line of JSON, one plain call at a time."""

import json
import sys

from gi.repository import Gio, GLib

CHECKED, SHOWING, MANAGES_DESCENDANTS = 1 << 4, 1 << 25, 1 << 31


def call(bus, target, interface, method, signature="", *arguments):
    body = GLib.Variant(f"({signature})", arguments)
    return bus.call_sync(*target, interface, method, body, None, 0, 60_000).unpack()[0]


def ask(target, interface, *question):
    return call(bus, target, f"org.a11y.atspi.{interface}", *question)


def get(target, interface, name):
    properties = "org.freedesktop.DBus.Properties"
    return call(bus, target, properties, "Get", "ss", f"org.a11y.atspi.{interface}", name)


def describe(parent):
    for target in ask(parent, "Accessible", "GetChildren"):
        states = ask(target, "Accessible", "GetState")[0]
        if not states & SHOWING:
            continue
        offers = [name.split(".")[-1] for name in ask(target, "Accessible", "GetInterfaces")]
        fact = {
            "role": ask(target, "Accessible", "GetRoleName"),
            "name": get(target, "Accessible", "Name"),
            "text": ask(target, "Text", "GetText", "ii", 0, -1) if "Text" in offers else None,
            "number": get(target, "Value", "CurrentValue") if "Value" in offers else None,
            "checked": bool(states & CHECKED),
        }
        print(json.dumps(fact))
        # A sheet has billions of cells.
        if not (states & MANAGES_DESCENDANTS and fact["name"].startswith("Sheet")):
            describe(target)


session = Gio.bus_get_sync(Gio.BusType.SESSION)
address = call(session, ("org.a11y.Bus", "/org/a11y/bus"), "org.a11y.Bus", "GetAddress")
flags = Gio.DBusConnectionFlags
bus = Gio.DBusConnection.new_for_address_sync(
    address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION
)
daemon = ("org.freedesktop.DBus", "/org/freedesktop/DBus")
registry = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
for app in ask(registry, "Accessible", "GetChildren"):
    if call(bus, daemon, daemon[0], "GetConnectionUnixProcessID", "s", app[0]) == int(sys.argv[1]):
        describe(app)
