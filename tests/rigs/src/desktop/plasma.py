"""What a person, or the rest of a system, does to a Plasma session.

allow-remote-control
lock
overview              open or close it
window PART           print the id of a window with that in its title, if one shows
focused               print the id of the window that has the focus
move PART X Y         put that window's corner there
screenshot FILE
"""

import json
import os
import sys
import tempfile

from gi.repository import Gio, GLib

KWIN = "org.kde.KWin"
ID = "(it) => parseInt(String(it.internalId).slice(1, 8), 16)"
bus = Gio.bus_get_sync(Gio.BusType.SESSION)


def call(name, path, interface, method, signature=None, *arguments):
    body = signature and GLib.Variant(signature, arguments)
    return bus.call_sync(name, path, interface, method, body, None, 0, 60000).unpack()


def print_from_kwin(expression):
    loop = GLib.MainLoop()

    def told(*message):
        print(message[5][0])
        message[6].return_value(None)
        loop.quit()

    xml = '<node><interface name="rig.Ear"><method name="Tell"><arg type="s"/></method></interface></node>'
    bus.register_object("/ear", Gio.DBusNodeInfo.new_for_xml(xml).interfaces[0], told)
    scripting = (KWIN, "/Scripting", "org.kde.kwin.Scripting")
    with tempfile.NamedTemporaryFile("w", suffix=".js") as script:
        script.write(f'callDBus("{bus.get_unique_name()}", "/ear", "rig.Ear", "Tell", String({expression}))')
        script.flush()
        call(*scripting, "loadScript", "(ss)", script.name, script.name)
        call(*scripting, "start")
        GLib.timeout_add_seconds(30, loop.quit)
        loop.run()
        call(*scripting, "unloadScript", "(s)", script.name)


def titled(part):
    return f"workspace.stackingOrder.filter((it) => it.caption.includes({json.dumps(part)})).slice(-1)"


def window(part):
    print_from_kwin(f"{titled(part)}.map({ID})")


def focused():
    print_from_kwin(f"[workspace.activeWindow].filter(Boolean).map({ID})")


def move(part, x, y):
    place = f"{{x: {int(x)}, y: {int(y)}, width: it.width, height: it.height}}"
    print_from_kwin(f"{titled(part)}.map((it) => it.frameGeometry = {place})")


def allow_remote_control():
    name = "org.freedesktop.impl.portal.PermissionStore"
    store = (name, "/" + name.replace(".", "/"), name)
    call(*store, "SetPermission", "(sbssas)", "kde-authorized", True, "remote-desktop", "", ["yes"])
    call(KWIN, "/KWin", KWIN, "currentDesktop")


def lock():
    name = "org.freedesktop.ScreenSaver"
    bus.call(name, "/ScreenSaver", name, "Lock", None, None, 0, -1, None, None)
    bus.flush_sync()


def overview():
    effects = (KWIN, "/Effects", "org.kde.kwin.Effects")
    call(*effects, "loadEffect", "(s)", "overview")
    accelerators = ("org.kde.kglobalaccel", "/component/kwin", "org.kde.kglobalaccel.Component")
    call(*accelerators, "invokeShortcut", "(s)", "Overview")


def screenshot(file):
    import gi

    gi.require_version("GdkPixbuf", "2.0")
    from gi.repository import GdkPixbuf

    reader, writer = os.pipe()
    camera = (KWIN, "/org/kde/KWin/ScreenShot2", KWIN + ".ScreenShot2", "CaptureWorkspace")
    files = Gio.UnixFDList.new_from_array([writer])
    reply, _ = bus.call_with_unix_fd_list_sync(*camera, GLib.Variant("(a{sv}h)", ({}, 0)), None, 0, 60000, files)
    (facts,) = reply.unpack()
    with open(reader, "rb") as pipe:
        pixels = bytearray(pipe.read(facts["stride"] * facts["height"]))
    pixels[0::4], pixels[2::4] = pixels[2::4], pixels[0::4]
    size = (facts["width"], facts["height"], facts["stride"])
    GdkPixbuf.Pixbuf.new_from_bytes(GLib.Bytes(pixels), 0, True, 8, *size).savev(file, "png")


globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
