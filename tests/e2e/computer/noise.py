"""A window of random pixels over the whole screen, which no encoder can make small."""

import random

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GdkPixbuf, GLib, Gtk

WIDTH, HEIGHT = 3840, 2160
noise = GLib.Bytes.new(random.Random(1).randbytes(WIDTH * HEIGHT * 3))
rgb = GdkPixbuf.Colorspace.RGB
pixels = GdkPixbuf.Pixbuf.new_from_bytes(noise, rgb, False, 8, WIDTH, HEIGHT, WIDTH * 3)
window = Gtk.Window(title="Noise", decorated=False, child=Gtk.Image.new_from_pixbuf(pixels))
window.show_all()
Gtk.main()
