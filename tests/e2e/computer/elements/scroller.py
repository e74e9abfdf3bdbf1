"""A 145 px pane of 40 px buttons in GTK 4 or Qt, which list the hidden ones too, over "Delete all"."""

import os
import sys

os.environ.update(GSK_RENDERER="cairo", QT_LINUX_ACCESSIBILITY_ALWAYS_ON="1")
NAMES = [f"Entry {row}" for row in range(1, 31)]


def gtk4():
    import gi

    gi.require_version("Gtk", "4.0")
    from gi.repository import GLib, Gtk

    def button(name):
        made = Gtk.Button(label=name, height_request=40)
        made.connect("clicked", lambda _: print(name, flush=True))
        return made

    rows, whole = (Gtk.Box(orientation=Gtk.Orientation.VERTICAL) for _ in range(2))
    for name in NAMES:
        rows.append(button(name))
    whole.append(Gtk.ScrolledWindow(child=rows, height_request=145))
    whole.append(button("Delete all"))
    Gtk.Window(title="Gallery", child=whole).present()
    GLib.MainLoop().run()


def qt():
    from PyQt5 import QtWidgets

    def button(name, parent, top):
        made = QtWidgets.QPushButton(name, parent, clicked=lambda: print(name, flush=True))
        made.setGeometry(0, top, 170, 40)

    app = QtWidgets.QApplication(["scroller"])
    window, rows = QtWidgets.QWidget(windowTitle="Gallery"), QtWidgets.QWidget()
    for row, name in enumerate(NAMES):
        button(name, rows, 40 * row)
    rows.resize(170, 40 * len(NAMES))
    pane = QtWidgets.QScrollArea(window)
    pane.setWidget(rows)
    pane.resize(200, 145)
    button("Delete all", window, 145)
    window.show()
    app.exec()


{"gtk4": gtk4, "qt": qt}[sys.argv[1]]()
