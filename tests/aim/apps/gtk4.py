"""The sweep's layouts in GTK 4. What is on top is what `pick` says."""

import sys

import gi

gi.require_version("Gtk", "4.0")
gi.require_version("Gdk", "4.0")

from gi.repository import Gdk, Gtk
from gtk_stage import GtkStage


class Gtk4(GtkStage):
    def __init__(self):
        super().__init__(Gtk.Fixed())
        self.layers.set_child(self.base)
        self.window.set_child(self.layers)
        self.listen(self.window)
        self.window.present()

    def listen(self, window):
        def pressed(gesture, x, y):
            button = gesture.get_current_button()
            control = bool(gesture.get_current_event_state() & Gdk.ModifierType.CONTROL_MASK)
            gesture.start = (x, y)
            self.note("press", self.hit(window, x, y), button, control)
            # It would open a field's menu.
            if button == 3:
                gesture.set_state(Gtk.EventSequenceState.CLAIMED)

        def released(gesture, right, down):
            x, y = gesture.start
            self.note("release", self.hit(window, x + right, y + down))

        gesture = Gtk.GestureDrag(button=0, propagation_phase=Gtk.PropagationPhase.CAPTURE)
        gesture.connect("drag-begin", pressed)
        gesture.connect("drag-end", released)
        window.add_controller(gesture)
        window.gesture = gesture

    def make(self, part, parent):
        kind, (x, y, width, height) = part["kind"], part["rect"]
        if kind == "item":
            row = Gtk.ListBoxRow(child=Gtk.Label(label=part["name"]), height_request=height)
            parent.rows.append(row)
            return row
        if kind == "tab":
            label = Gtk.Label(label=part["name"])
            parent.append_page(Gtk.Box(), label)
            return label.get_parent()
        widget = getattr(self, "make_" + kind)(part)
        widget.set_size_request(width, height)
        widget.set_sensitive(part["guard"] != "disabled")
        if kind in ("entry", "area", "spin", "group", "pane", "list"):
            widget.update_property([Gtk.AccessibleProperty.LABEL], [part["name"]])
        if kind in ("cover", "glass"):
            start = Gtk.Align.START
            widget.set_properties(halign=start, valign=start, margin_start=x, margin_top=y)
            self.layers.add_overlay(widget)
        elif kind == "dialog":
            widget.present()
        else:
            (parent.inside if parent else self.base).put(widget, x, y)
        return widget

    def holding(self, widget):
        widget.inside = Gtk.Fixed()
        widget.set_child(widget.inside)
        return widget

    def make_group(self, _part):
        return self.holding(Gtk.Frame())

    def make_pane(self, _part):
        return self.holding(Gtk.ScrolledWindow(hscrollbar_policy=Gtk.PolicyType.NEVER))

    def make_cover(self, _part):
        return self.holding(Gtk.Frame(css_classes=["background"]))

    def make_glass(self, _part):
        return Gtk.Box(can_target=False)

    def make_dialog(self, part):
        dialog = Gtk.Window(title=part["name"], modal=True, transient_for=self.window)
        self.listen(dialog)
        return self.holding(dialog)

    def make_list(self, _part):
        rows = Gtk.ListBox(activate_on_single_click=False)
        rows.connect("row-selected", self.react)
        rows.connect("row-activated", lambda _, row: self.note("open", self.key_of(row)))
        pane = Gtk.ScrolledWindow(child=rows)
        pane.rows = rows
        return pane

    def destroy(self, part, widget):
        if part["kind"] == "dialog":
            widget.destroy()
        elif part["kind"] in ("cover", "glass"):
            self.layers.remove_overlay(widget)
        else:
            self.base.remove(widget)

    def state(self, part, widget):
        area, focus = widget.compute_bounds(widget.get_root())[1], widget.get_root().get_focus()
        state = {
            "rect": [area.get_x(), area.get_y(), area.get_width(), area.get_height()],
            "focused": focus is not None and (focus is widget or focus.is_ancestor(widget)),
        }
        if part["kind"] == "item":
            return {**state, "value": widget.is_selected()}
        return {**state, **self.content(part, widget)}

    def hit(self, window, x, y):
        widget = window.pick(x, y, Gtk.PickFlags.DEFAULT)
        while widget is not None and self.key_of(widget) is None:
            widget = widget.get_parent()
        return self.key_of(widget)


Gtk4().run(float(sys.argv[2]))
