"""A window with a field, and behind it a modal dialog that the window manager does not know of."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

dialog = Gtk.Dialog(title="Question", modal=True)
dialog.add_button("Yes", Gtk.ResponseType.YES)
dialog.connect("response", lambda *_: print("answered", flush=True))
dialog.show_all()
dialog.get_window().set_modal_hint(False)
window = Gtk.Window(title="Gallery")
window.add(Gtk.Entry())
window.show_all()
Gtk.main()
