"""A window that is started with no accessibility, and prints which button was pressed."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

label: Gtk.Label = Gtk.Label(label="Choose a fruit")


def choose(button: Gtk.Button) -> None:
    label.set_text(f"You chose {button.get_label()}")
    print(button.get_label(), flush=True)


grid: Gtk.Grid = Gtk.Grid(margin=30, row_spacing=30, column_spacing=30)
grid.attach(label, 0, 0, 2, 1)
for column, name in enumerate(["Green pears", "Plums"]):
    button: Gtk.Button = Gtk.Button(label=name)
    button.connect("clicked", choose)
    grid.attach(button, column, 1, 1, 1)
Gtk.Window(title="Kiosk", child=grid).show_all()
Gtk.main()
