"""Fills a 3840x2160 screen with noise, which no PNG can compress."""

import random

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GdkPixbuf, GLib, Gtk

WIDTH, HEIGHT = 3840, 2160


def announce():
    Gdk.Display.get_default().sync()
    print("drawn", flush=True)


pixels = GLib.Bytes.new(random.Random(1).randbytes(WIDTH * HEIGHT * 3))
noise = GdkPixbuf.Pixbuf.new_from_bytes(pixels, GdkPixbuf.Colorspace.RGB, False, 8, WIDTH, HEIGHT, WIDTH * 3)
window = Gtk.Window(title="Noise", decorated=False, child=Gtk.Image.new_from_pixbuf(noise))
window.connect("map-event", lambda *_: GLib.idle_add(announce) and False)
window.show_all()
Gtk.main()
