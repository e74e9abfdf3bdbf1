"""A GTK 4 window with a masked entry, a plain one and a button that prints the plain one's text."""

import ctypes
import os

os.environ["GSK_RENDERER"] = "cairo"
library = ctypes.CDLL("libgtk-4.so.1")


def gtk(name, *arguments):
    function = getattr(library, name)
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments))


@ctypes.CFUNCTYPE(None)
def report():
    text = ctypes.string_at(gtk("gtk_editable_get_text", plain))
    print("text", text.decode(), flush=True)


gtk("gtk_init")
window, box = gtk("gtk_window_new"), gtk("gtk_box_new", 1, 20)
masked, plain = gtk("gtk_entry_new"), gtk("gtk_entry_new")
gtk("gtk_editable_set_text", masked, b"dummy-pw-4821")
gtk("gtk_entry_set_visibility", masked, 0)
gtk("gtk_editable_set_text", plain, b"draft")
button = gtk("gtk_button_new_with_label", b"Report")
gtk("g_signal_connect_data", button, b"clicked", report, None, None, 0)
for widget in (masked, plain, button):
    gtk("gtk_box_append", box, widget)
gtk("gtk_window_set_title", window, b"Gallery")
gtk("gtk_window_set_child", window, box)
gtk("gtk_window_present", window)
while True:
    gtk("g_main_context_iteration", None, 1)
