"""A password field on magenta, with a button that shows it. It prints what the field holds."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

GLib.set_prgname("vault")
field = Gtk.Entry(visibility=False)
field.get_accessible().set_name("Password")
field.connect("changed", lambda it: print(it.get_text(), flush=True))
style = Gtk.CssProvider()
style.load_from_data(b"entry { background: #f0f; }")
field.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
show = Gtk.Button(label="Show")
show.connect("clicked", lambda _: field.set_visibility(True))
box = Gtk.Box(spacing=20, margin=20)
box.add(show)
box.add(field)
window = Gtk.Window(title="Vault", child=box)
window.show_all()
Gtk.main()
