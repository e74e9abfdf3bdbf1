"""A GTK 3 app with two windows. It prints what each entry holds, and suggests towns under Town."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk


def entry(name):
    field = Gtk.Entry()
    field.get_accessible().set_name(name)
    field.connect("changed", lambda _: print(name, field.get_text(), flush=True))
    return field


def show(title, x, widgets):
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for widget in widgets:
        box.add(widget)
    window = Gtk.Window(title=title, child=box)
    window.move(x, 100)
    window.show_all()


towns = Gtk.ListStore(str)
for name in ["Bonn", "Bologna", "Bordeaux"]:
    towns.append([name])
town = entry("Town")
town.set_completion(Gtk.EntryCompletion(model=towns))
town.get_completion().set_text_column(0)
show("Twin", 600, [entry("Other")])
show("Gallery", 100, [town, entry("Street"), Gtk.CheckButton(label="Gift")])
Gtk.main()
