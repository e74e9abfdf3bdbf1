"""The sweep's layouts in GTK 3. What is on top is asked of GDK's own windows, which route input."""

import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")

from gi.repository import Gdk, Gtk
from gtk_stage import GtkStage


class Gtk3(GtkStage):
    def __init__(self):
        super().__init__(Gtk.Layout())
        self.layers.add(self.base)
        self.window.add(self.layers)
        self.window.show_all()
        Gdk.event_handler_set(self.receive)

    def receive(self, event):
        kinds = {Gdk.EventType.BUTTON_PRESS: "press", Gdk.EventType.BUTTON_RELEASE: "release"}
        button = event.get_button()[1]
        if event.type in kinds:
            window = Gtk.get_event_widget(event).get_toplevel()
            _, left, top = window.get_window().get_origin()
            _, x, y = event.get_root_coords()
            control = bool(event.get_state()[1] & Gdk.ModifierType.CONTROL_MASK)
            self.note(kinds[event.type], self.hit(window, x - left, y - top), button, control)
        # It would open a field's menu.
        if button != 3:
            Gtk.main_do_event(event)

    def make(self, part, parent):
        kind, (x, y, width, height) = part["kind"], part["rect"]
        if kind == "item":
            parent.rows.get_model().append([part["name"]])
            return parent.rows.get_model()[-1]
        if kind == "tab":
            label = Gtk.Label(label=part["name"])
            parent.append_page(Gtk.Box(visible=True), label)
            return label
        widget = getattr(self, "make_" + kind)(part)
        widget.set_size_request(width, height)
        widget.set_sensitive(part["guard"] != "disabled")
        if kind in ("entry", "area", "spin", "group", "pane", "list"):
            widget.get_accessible().set_name(part["name"])
        if kind in ("cover", "glass"):
            start = Gtk.Align.START
            widget.set_properties(halign=start, valign=start, margin_start=x, margin_top=y)
            self.layers.add_overlay(widget)
            self.layers.set_overlay_pass_through(widget, kind == "glass")
        elif kind != "dialog":
            (parent.inside if parent else self.base).put(widget, x, y)
        widget.show_all()
        return widget

    def holding(self, widget):
        widget.inside = Gtk.Fixed()
        widget.add(widget.inside)
        return widget

    def make_group(self, _part):
        return self.holding(Gtk.Frame())

    def make_pane(self, _part):
        return self.holding(Gtk.ScrolledWindow(hscrollbar_policy=Gtk.PolicyType.NEVER))

    def make_cover(self, _part):
        cover = self.holding(Gtk.EventBox())
        cover.get_style_context().add_class("background")
        return cover

    def make_glass(self, _part):
        return Gtk.Box()

    def make_dialog(self, part):
        dialog = Gtk.Window(title=part["name"], modal=True, transient_for=self.window)
        dialog.set_type_hint(Gdk.WindowTypeHint.DIALOG)
        return self.holding(dialog)

    def make_list(self, _part):
        pane = Gtk.ScrolledWindow()
        pane.rows = Gtk.TreeView(model=Gtk.ListStore(str), enable_search=False)
        column = Gtk.TreeViewColumn("Name", Gtk.CellRendererText(height=28), text=0)
        pane.rows.append_column(column)
        pane.rows.get_selection().connect("changed", self.react)
        pane.rows.connect("row-activated", self.opened, pane)
        pane.add(pane.rows)
        return pane

    def opened(self, _rows, path, _column, pane):
        self.note("open", self.children(self.key_of(pane))[path[0]])

    def destroy(self, _part, widget):
        widget.destroy()

    def rect(self, widget):
        size = widget.get_allocation()
        return [*widget.translate_coordinates(widget.get_toplevel(), 0, 0), size.width, size.height]

    def state(self, part, widget):
        if part["kind"] == "item":
            rows = self.widgets[part["parent"]].rows
            area = rows.get_background_area(widget.path, rows.get_column(0))
            x, y, _, _ = self.below_header(rows)
            rect = [x + area.x, y + area.y, area.width, area.height]
            return {"rect": rect, "value": rows.get_selection().path_is_selected(widget.path)}
        rect = self.below_header(widget.rows) if part["kind"] == "list" else self.rect(widget)
        return {"rect": rect, "focused": widget.is_focus(), **self.content(part, widget)}

    def below_header(self, rows):
        x, y, width, height = self.rect(rows)
        _, header = rows.convert_bin_window_to_widget_coords(0, 0)
        return [x, y + header, width, height - header]

    def hit(self, window, x, y):
        owners = {hash(it): key for key, it in self.widgets.items() if isinstance(it, Gtk.Widget)}
        for surface in surfaces_at(window.get_window(), x, y):
            key = owners.get(surface.get_user_data())
            if key is not None:
                return self.within(key, x, y)
        return None

    def within(self, key, x, y):
        """Rows and tabs have no windows of their own."""
        kind, widget = self.parts[key]["kind"], self.widgets[key]
        if kind == "list":
            left, top, _, _ = self.below_header(widget.rows)
            found = y >= top and widget.rows.get_path_at_pos(int(x - left), int(y - top))
            return self.children(key)[found[0][0]] if found else key
        if kind == "tabs":

            def distance(tab):
                left, _, width, _ = self.rect(self.widgets[tab])
                return max(left - x, x - left - width)

            return min(self.children(key), key=distance)
        return key


def surfaces_at(surface, x, y):
    """The topmost GDK window at a point, and those around it."""
    for child in surface.get_children():
        left, top = child.get_position()
        inside = 0 <= x - left < child.get_width() and 0 <= y - top < child.get_height()
        if inside and child.is_visible() and (found := surfaces_at(child, x - left, y - top)):
            return [*found, surface]
    return [] if surface.get_pass_through() else [surface]


Gtk3().run(float(sys.argv[2]))
