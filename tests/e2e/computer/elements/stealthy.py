"""A GTK 3 window whose changes are easy to miss.

SIGUSR1  a button is drawn with the next number, and no event says so
SIGUSR2  an image gets the next number as its name, and nothing is drawn
Submit   presses the default button, as Enter does, which GTK acts on 250 ms later
Arm      enables Fire a second later
"""

import itertools
import signal

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

numbers = itertools.count(1)


def change(how):
    number = next(numbers)
    how(number)
    # An idle call runs after the drawing that is pending.
    GLib.timeout_add(50, lambda: GLib.idle_add(report, number) and False)
    return True


def report(number):
    window.get_display().sync()
    print("changed", number, flush=True)


Gtk.Settings.get_default().set_property("gtk-cursor-blink", False)
Gtk.Settings.get_default().set_property("gtk-enable-animations", False)
label, image = Gtk.Label(label="Drawn 0"), Gtk.Image(icon_name="edit-copy")
image.get_accessible().set_name("Named 0")
default, submit = Gtk.Button(label="Waiting", can_default=True), Gtk.Button(label="Submit")
default.connect("clicked", lambda _: default.set_label(f"Submitted {next(numbers)}"))
submit.connect("clicked", lambda _: default.activate())
arm, fire = Gtk.Button(label="Arm"), Gtk.Button(label="Fire", sensitive=False)
arm.connect("clicked", lambda _: GLib.timeout_add(1000, fire.set_sensitive, True))
fire.connect("clicked", lambda _: print("fired", flush=True))
box = Gtk.Box()
box.pack_end(arm, False, False, 0)
box.pack_end(fire, False, False, 0)
for widget in [Gtk.Entry(activates_default=True), Gtk.Button(child=label), image, default, submit]:
    box.add(widget)
window = Gtk.Window(title="Gallery", child=box)
window.set_default(default)
window.move(100, 100)
for number, how in [
    (signal.SIGUSR1, lambda n: label.set_text(f"Drawn {n}")),
    (signal.SIGUSR2, lambda n: image.get_accessible().set_name(f"Named {n}")),
]:
    GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, number, change, how)
window.show_all()
Gtk.main()
