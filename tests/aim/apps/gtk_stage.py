"""What the apps for GTK 3 and GTK 4 share. Each has chosen its version before it imports this."""

from gi.repository import Gdk, GLib, Gtk
from stage import SIZE, Stage


class GtkStage(Stage):
    def __init__(self, base):
        super().__init__()
        self.window, self.layers, self.base = Gtk.Window(title="Aim"), Gtk.Overlay(), base
        self.status = Gtk.Label()
        self.base.put(self.status, 8, 0)
        self.window.set_default_size(*SIZE)

    def run(self, text_scale):
        # On X11, GTK draws at whole scales only, and makes up the rest with larger text.
        settings = Gtk.Settings.get_default()
        settings.props.gtk_xft_dpi = int(96 * 1024 * text_scale)
        settings.props.gtk_cursor_blink = False
        self.when_drawn(lambda: self.answers.put({}))
        GLib.MainLoop().run()

    def soon(self, work):
        def after_pending_input():
            Gdk.Display.get_default().sync()
            GLib.idle_add(work, priority=GLib.PRIORITY_LOW)

        GLib.idle_add(after_pending_input)

    def when_drawn(self, work):
        self.window.add_tick_callback(lambda *_: self.soon(work))

    def do_begin(self, seed, delay_ms):
        # Animations take most of the processor's time, so only the slow layouts have them.
        Gtk.Settings.get_default().props.gtk_enable_animations = delay_ms > 0
        super().do_begin(seed, delay_ms)

    def write(self, label, text):
        label.set_text(text)

    def make_button(self, part):
        button = Gtk.Button(label=part["name"])
        button.connect("clicked", lambda _: self.note("act", part["id"]))
        return button

    def make_check(self, part):
        check = Gtk.CheckButton(label=part["name"])
        check.connect("toggled", self.react)
        return check

    def make_label(self, part):
        return Gtk.Label(label=part["name"])

    def make_entry(self, part):
        entry = Gtk.Entry(text=part["text"], width_chars=4, editable=part["guard"] != "readonly")
        entry.connect("changed", self.react)
        if part["guard"] == "locked":
            text = entry.get_delegate() if hasattr(entry, "get_delegate") else entry
            for signal in "insert-text", "delete-text":
                text.connect(signal, lambda it, *_, signal=signal: it.stop_emission_by_name(signal))
        return entry

    def make_area(self, part):
        area = Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR)
        area.get_buffer().set_text(part["text"])
        area.get_buffer().connect("changed", self.react)
        return area

    def make_spin(self, _part):
        spin = Gtk.SpinButton.new_with_range(0, 1000, 1)
        spin.set_value(500)
        spin.connect("value-changed", self.react)
        return spin

    def make_tabs(self, _part):
        tabs = Gtk.Notebook()
        tabs.connect("switch-page", self.react)
        return tabs

    def update(self, part, widget):
        widget.set_label(part["name"])
        widget.get_parent().move(widget, *part["rect"][:2])

    def content(self, part, widget):
        kind = part["kind"]
        if kind == "entry":
            selection = widget.get_selection_bounds() or [widget.get_position()] * 2
            return {"value": widget.get_text(), "selection": sorted(selection)}
        if kind == "area":
            text = widget.get_buffer()
            ends = text.get_selection_bounds() or [text.get_iter_at_mark(text.get_insert())] * 2
            return {"value": text.props.text, "selection": [end.get_offset() for end in ends]}
        if kind == "spin":
            return {"value": str(widget.get_value_as_int())}
        if kind == "check":
            return {"value": widget.get_active()}
        if kind == "tab":
            current = self.widgets[part["parent"]].get_current_page()
            return {"value": self.children(part["parent"])[current] == part["id"]}
        return {}
