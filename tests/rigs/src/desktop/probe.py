"""A GTK 3 window with an entry above a coloured button. It prints each event as a line of JSON.

shown                                 it has drawn itself
focus {active}
text {text}                           the entry changed
key, key_up {key, modifiers}          `key` is a keysym name
press, release {x, y, button, modifiers}   on the button, in its own coordinates
double, clicked
drag {x, y}                           motion with the left button down
scroll {direction, notches, modifiers} notches are counted with `--smooth`
reread {text}                         the clipboard, `--rereads` seconds after a paste
"""

import argparse
import functools
import itertools
import json
import os
import time

options = argparse.ArgumentParser()
options.add_argument("--name", default="probe", help="the app's name and window class")
options.add_argument("--title", default="Probe")
options.add_argument("--colour", default="#ff00ff")
options.add_argument("--size", default="500x300")
options.add_argument("--at", help="X,Y of the window")
options.add_argument("--for", dest="parent", type=int, help="the X window that it is a dialog of")
options.add_argument("--scale", default="1")
options.add_argument("--lag", type=float, default=0, help="seconds that each key press takes")
options.add_argument("--counts", action="store_true", help="the button shows its clicks")
options.add_argument("--rereads", type=float, help="seconds after a paste that it asks again")
options.add_argument("--smooth", action="store_true")
args = options.parse_args()
os.environ["GDK_SCALE"] = args.scale

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import GLib

GLib.set_prgname(args.name)
from gi.repository import Gdk, Gtk

MODIFIERS = {"shift": 1, "control": 4, "alt": 8, "super": 64}


def say(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


def modifiers(event):
    return [name for name, bit in MODIFIERS.items() if event.state & bit]


def on_button(_, event, kind):
    if event.type == Gdk.EventType.DOUBLE_BUTTON_PRESS:
        return say("double")
    say(kind, x=round(event.x), y=round(event.y), button=event.button, modifiers=modifiers(event))


def on_key(_, event, kind):
    say(kind, key=Gdk.keyval_name(event.keyval), modifiers=modifiers(event))
    if kind == "key":
        time.sleep(args.lag)


def on_scroll(_, event):
    direction = event.direction.value_nick
    say("scroll", direction=direction, notches=event.delta_y, modifiers=modifiers(event))


def on_map(*_):
    # An idle call runs after the drawing that is pending.
    GLib.idle_add(lambda: Gdk.Display.get_default().sync() or say("shown"))


window = Gtk.Window(title=args.title)
Gtk.Settings.get_default().set_property("gtk-cursor-blink", False)
Gtk.Settings.get_default().set_property("gtk-enable-animations", False)
css = Gtk.CssProvider()
flat = "border: none; border-radius: 0; box-shadow: none"
css.load_from_data(f"#target {{ background: {args.colour}; {flat} }}".encode())
Gtk.StyleContext.add_provider_for_screen(window.get_screen(), css, 800)

entry = Gtk.Entry()
entry.get_accessible().set_name("Text")
entry.connect("changed", lambda _: say("text", text=entry.get_text()))
if args.rereads:
    clipboard = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)
    reread = functools.partial(clipboard.request_text, lambda _, text: say("reread", text=text))
    entry.connect("paste-clipboard", lambda _: GLib.timeout_add(args.rereads * 1000, reread))

button = Gtk.Button(label="Target", name="target", can_focus=False)
button.add_events(Gdk.EventMask.SCROLL_MASK | Gdk.EventMask.BUTTON1_MOTION_MASK)
if args.smooth:
    button.add_events(Gdk.EventMask.SMOOTH_SCROLL_MASK)
button.connect("button-press-event", on_button, "press")
button.connect("button-release-event", on_button, "release")
button.connect("clicked", lambda _: say("clicked"))
if args.counts:
    clicks = itertools.count(1)
    button.connect("clicked", lambda _: button.set_label(str(next(clicks))))
button.connect("motion-notify-event", lambda _, e: say("drag", x=round(e.x), y=round(e.y)))
button.connect("scroll-event", on_scroll)

box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
box.add(entry)
box.pack_start(button, True, True, 0)
window.add(box)
window.connect("key-press-event", on_key, "key")
window.connect("key-release-event", on_key, "key_up")
window.connect("notify::is-active", lambda *_: say("focus", active=window.is_active()))
window.connect("map-event", on_map)
window.connect("destroy", Gtk.main_quit)
window.set_default_size(*map(int, args.size.split("x")))
if args.at:
    window.move(*map(int, args.at.split(",")))
if args.parent:
    gi.require_version("GdkX11", "3.0")
    from gi.repository import GdkX11

    parent = GdkX11.X11Window.foreign_new_for_display(Gdk.Display.get_default(), args.parent)
    window.realize()
    window.get_window().set_transient_for(parent)
window.show_all()
Gtk.main()
