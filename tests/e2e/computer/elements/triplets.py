"""Three GTK 3 windows of one title, size and place. Each has a button that prints its number."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

for number in (1, 2, 3):
    button = Gtk.Button(label=f"Button {number}")
    button.connect("clicked", lambda _, number=number: print(number, flush=True))
    window = Gtk.Window(title="Gallery", child=button, default_width=300, default_height=200)
    window.move(100, 100)
    window.show_all()
Gtk.main()
