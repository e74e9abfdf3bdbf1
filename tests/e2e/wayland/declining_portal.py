"""A desktop portal that answers the first request of a session with the code that it is given."""

import sys

from gi.repository import Gio, GLib

PATH = "/org/freedesktop/portal/desktop"
XML = """<node><interface name="org.freedesktop.portal.RemoteDesktop">
    <method name="CreateSession"><arg type="a{sv}"/><arg type="o" direction="out"/></method>
</interface></node>"""


def decline(bus, sender, _path, _interface, _method, arguments, call):
    request = f"{PATH}/request/{sender[1:].replace('.', '_')}/{arguments[0]['handle_token']}"
    call.return_value(GLib.Variant("(o)", (request,)))
    answer = GLib.Variant("(ua{sv})", (int(sys.argv[1]), {}))
    bus.emit_signal(sender, request, "org.freedesktop.portal.Request", "Response", answer)


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
bus.register_object(PATH, Gio.DBusNodeInfo.new_for_xml(XML).interfaces[0], decline, None, None)
Gio.bus_own_name_on_connection(
    bus, "org.freedesktop.portal.Desktop", 0, lambda *_: print("ready", flush=True), None
)
GLib.MainLoop().run()
