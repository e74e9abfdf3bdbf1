"""A GTK 3 window with one of each awkward thing. It prints what happens to them.

--crowd  also a window of 5,000 buttons
--scale  at scale 2
--freeze only a button that renames itself and then stops the process
"""

import os
import signal
import sys

os.environ["GDK_SCALE"] = "2" if "--scale" in sys.argv else "1"

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk


def say(*words):
    print(*words, flush=True)


def button(label, then=lambda button: None):
    made = Gtk.Button(label=label)
    made.connect("clicked", lambda _: (say("clicked", label), then(made)))
    return made


def field(name, text="", **properties):
    entry = Gtk.Entry(text=text, **properties)
    entry.connect("changed", lambda _: say(name, entry.get_text()))
    label = Gtk.Label(label=f"{name}:", mnemonic_widget=entry)
    # Below its field, where only the relation can tie the two together.
    return column(entry, label)


def column(*widgets, orientation=Gtk.Orientation.VERTICAL):
    box = Gtk.Box(orientation=orientation)
    for widget in widgets:
        box.pack_start(widget, True, True, 0)
    return box


def ask(_):
    dialog = Gtk.Dialog(title="Question", transient_for=window, modal=True)
    dialog.add_button("Done", Gtk.ResponseType.OK)
    dialog.get_content_area().add(field("Answer"))
    dialog.show_all()
    dialog.run()
    dialog.destroy()
    say("answered")


def freeze(pressed):
    pressed.set_label("Frozen")
    os.kill(os.getpid(), signal.SIGSTOP)


def offer_menu(_, event):
    if event.button == 3:
        menu.show_all()
        menu.popup_at_pointer(event)


def table():
    rows = Gtk.ListStore(str, str)
    for number in range(5000):
        rows.append([f"Row {number}", f"{number * 2} kg"])
    view = Gtk.TreeView(model=rows)
    for index, title in enumerate(["Item", "Weight"]):
        view.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index))
    view.connect("row-activated", lambda _, path, __: say("opened", path))
    selection = view.get_selection()
    selection.connect("changed", lambda _: say("selected", *selection.get_selected_rows()[1]))
    return Gtk.ScrolledWindow(child=view, min_content_width=200, overlay_scrolling=False)


def banner():
    area = Gtk.ScrolledWindow(child=Gtk.Label(label="wide " * 50), overlay_scrolling=False)
    area.get_accessible().set_name("Banner")
    area.get_hadjustment().connect("value-changed", lambda _: say("scrolled right"))
    return area


def show(title, content):
    made = Gtk.Window(title=title, child=content)
    made.show_all()
    return made


if "--crowd" in sys.argv:
    grid = Gtk.Grid()
    for number in range(5000):
        grid.attach(button(f"B{number}"), number % 50, number // 50, 1, 1)
    show("Crowd", grid)
    window = show("Gallery", column(button("One"), button("Two"), button("Three")))
elif "--freeze" in sys.argv:
    window = show("Gallery", button("Freeze", freeze))
else:
    menu = Gtk.Menu()
    menu.append(Gtk.MenuItem(label="Polish"))
    menu.get_children()[0].connect("activate", lambda _: say("polished"))
    idle = button("Idle")
    idle.connect("button-press-event", offer_menu)
    off = button("Off")
    off.set_sensitive(False)
    copies = Gtk.SpinButton.new_with_range(1, 9, 1)
    copies.connect("value-changed", lambda _: say("copies", copies.get_value_as_int()))
    colour = Gtk.ComboBoxText()
    for name in ["Red", "Green", "Blue"]:
        colour.append_text(name)
    colour.set_active(0)
    colour.connect("changed", lambda _: say("colour", colour.get_active_text()))
    row = {"orientation": Gtk.Orientation.HORIZONTAL}
    controls = column(
        field("Code", max_length=4),
        field("Secret", "dummy-pw-4821", visibility=False),
        column(Gtk.Label(label="Copies"), copies, **row),
        column(Gtk.Label(label="Colour"), colour, **row),
        banner(),
        column(idle, off, **row),
        column(button("Ask", ask), button("Vanish", Gtk.Widget.destroy), **row),
    )
    window = show("Gallery", column(controls, table(), **row))
Gtk.main()
