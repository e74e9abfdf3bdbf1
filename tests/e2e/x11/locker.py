"""Locks an X screen as i3lock and slock do: a window over everything, and a keyboard grab."""

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk


def grab(window, _):
    seat = Gdk.Display.get_default().get_default_seat()
    seat.grab(window.get_window(), Gdk.SeatCapabilities.ALL, False, None, None, None, None)


window = Gtk.Window(type=Gtk.WindowType.POPUP)
screen = Gdk.get_default_root_window()
window.set_default_size(screen.get_width(), screen.get_height())
window.move(0, 0)
window.connect("map-event", grab)
window.show()
Gtk.main()
