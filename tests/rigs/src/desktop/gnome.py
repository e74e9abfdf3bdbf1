"""What a person, or the rest of a system, does to a GNOME session.

display-manager       answer as GDM, without which the shell has no lock screen
leave-overview
lock
scale FACTOR          scale the first monitor and turn the others off
arrange FACTOR        scale the first monitor, put it right of the second, and point at it
caps-lock [toggle]    print whether it is on, after toggling it if asked
stop-sharing          press the top bar's indicator, which ends every remote desktop session
copy TEXT, paste      use the clipboard
portal BUTTON         allow remote interaction in the portal's dialog, and press that button
window PART           print the id of a window with that in its title, if one shows within 5 seconds
focused               print the id of the window that has the focus
screenshot FILE
"""

import os
import subprocess
import sys
import time

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi, Gio, GLib

REMOTE = "org.gnome.Mutter.RemoteDesktop"
PROPERTIES = "org.freedesktop.DBus.Properties"
bus = Gio.bus_get_sync(Gio.BusType.SESSION)


def call(name, path, interface, method, signature=None, *arguments):
    body = signature and GLib.Variant(signature, arguments)
    return bus.call_sync(name, path, interface, method, body, None, 0, 60000).unpack()


def remote_session():
    (path,) = call(REMOTE, "/org/gnome/Mutter/RemoteDesktop", REMOTE, "CreateSession")
    call(REMOTE, path, REMOTE + ".Session", "Start")
    return path


def display_manager():
    xml = """<node><interface name="org.gnome.DisplayManager.Manager">
        <property name="Version" type="s" access="read"/></interface></node>"""
    interface = Gio.DBusNodeInfo.new_for_xml(xml).interfaces[0]
    system = Gio.bus_get_sync(Gio.BusType.SYSTEM)
    path = "/org/gnome/DisplayManager/Manager"
    system.register_object(path, interface, None, lambda *_: GLib.Variant("s", "43.0"), None)
    Gio.bus_own_name_on_connection(system, "org.gnome.DisplayManager", 0, None, None)
    GLib.MainLoop().run()


def leave_overview():
    change = ("org.gnome.Shell", "OverviewActive", GLib.Variant("b", False))
    call("org.gnome.Shell", "/org/gnome/Shell", PROPERTIES, "Set", "(ssv)", *change)


def lock():
    shield = ("org.gnome.Shell.ScreenShield", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver")
    call(*shield, "SetActive", "(b)", True)
    while not call(*shield, "GetActive")[0]:
        time.sleep(0.01)


def scale(factor, keeps_the_second=False):
    name = "org.gnome.Mutter.DisplayConfig"
    config = (name, "/org/gnome/Mutter/DisplayConfig", name)
    serial, monitors, _, _ = call(*config, "GetCurrentState")
    first, *others = [[(connector, modes[0][0], {})] for (connector, *_), modes, _ in monitors]
    placed = [(0, 0, float(factor), 0, True, first)]
    if keeps_the_second:
        width = monitors[1][1][0][1]
        placed = [(width, *placed[0][1:]), (0, 0, 1.0, 0, False, others[0])]
    call(*config, "ApplyMonitorsConfig", "(uua(iiduba(ssa{sv}))a{sv})", serial, 1, placed, {})


def arrange(factor):
    scale(factor, keeps_the_second=True)
    # New windows open on the pointer's monitor.
    session = (REMOTE, remote_session(), REMOTE + ".Session")
    for step in ((0, -9999), (0, 200), (9999, 0), (-20, 0)):
        call(*session, "NotifyPointerMotionRelative", "(dd)", *step)


def caps_lock(toggle=None):
    session = (REMOTE, remote_session())

    def state():
        return call(*session, PROPERTIES, "Get", "(ss)", REMOTE + ".Session", "CapsLockState")[0]

    if toggle:
        before = state()
        for down in (True, False):
            call(*session, REMOTE + ".Session", "NotifyKeyboardKeycode", "(ub)", 58, down)
        while state() == before:
            time.sleep(0.01)
    print(state())


def pipe(path, method, signature, argument):
    body = GLib.Variant(signature, (argument,))
    target = (REMOTE, path, REMOTE + ".Session", method)
    _, files = bus.call_with_unix_fd_list_sync(*target, body, None, 0, 60000, None)
    file = files.get(0)
    os.set_blocking(file, True)
    os.close(files.steal_fds()[0])
    return file


def copy(text):
    path = remote_session()
    loop = GLib.MainLoop()

    def transfer(*signal):
        _, serial = signal[5].unpack()
        with open(pipe(path, "SelectionWrite", "(u)", serial), "w") as file:
            file.write(text)
        call(REMOTE, path, REMOTE + ".Session", "SelectionWriteDone", "(ub)", serial, True)
        print("copied", flush=True)

    bus.signal_subscribe(None, None, "SelectionTransfer", path, None, 0, transfer)
    types = {"mime-types": GLib.Variant("as", ["text/plain;charset=utf-8"])}
    call(REMOTE, path, REMOTE + ".Session", "EnableClipboard", "(a{sv})", types)
    loop.run()


def paste():
    path = remote_session()
    call(REMOTE, path, REMOTE + ".Session", "EnableClipboard", "(a{sv})", {})
    with open(pipe(path, "SelectionRead", "(s)", "text/plain;charset=utf-8")) as file:
        print(file.read(), end="")


def call_as_portal(*request):
    """The shell tells only the portal about windows and pixels, and no portal runs in this session."""
    name = "org.freedesktop.impl.portal.desktop.gtk"
    daemon = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
    call(*daemon, "RequestName", "(su)", name, 0)
    # The shell hears of the name's new owner a moment later.
    for _ in range(100):
        try:
            return call("org.gnome.Shell", *request)
        except GLib.Error:
            time.sleep(0.05)
    return call("org.gnome.Shell", *request)


def windows():
    introspect = ("/org/gnome/Shell/Introspect", "org.gnome.Shell.Introspect")
    return call_as_portal(*introspect, "GetWindows")[0].items()


def focused():
    print(*[number % 2**32 for number, facts in windows() if facts["has-focus"]])


def window(part):
    for _ in range(50):
        for number, facts in windows():
            if part in facts.get("title", "") and facts["width"] and not facts["is-hidden"]:
                print(number % 2**32)
                return
        time.sleep(0.1)


def screenshot(file):
    camera = ("/org/gnome/Shell/Screenshot", "org.gnome.Shell.Screenshot")
    call_as_portal(*camera, "Screenshot", "(bbs)", False, False, file)


def below(node, skipping=None):
    for index in range(node.get_child_count()):
        child = node.get_child_at_index(index)
        if child and child.get_name() != skipping:
            yield child
            yield from below(child, skipping)


def stop_sharing():
    def is_sharing():
        folder = (REMOTE, "/org/gnome/Mutter/RemoteDesktop/Session")
        return "<node name" in call(*folder, "org.freedesktop.DBus.Introspectable", "Introspect")[0]

    session = (REMOTE, remote_session(), REMOTE + ".Session")
    button = next(it for it in below(Atspi.get_desktop(0)) if it.get_name() == "Stop Screen Sharing")
    while is_sharing():
        area = button.get_extents(Atspi.CoordType.SCREEN)
        # The first move goes to the corner, since the pointer's place is not known.
        try:
            for x, y in ((-9999, -9999), (area.x + area.width / 2, area.y + area.height / 2)):
                call(*session, "NotifyPointerMotionRelative", "(dd)", x, y)
            for down in (True, False):
                call(*session, "NotifyPointerButton", "(ib)", 0x110, down)
        except GLib.Error as error:
            print(error, file=sys.stderr)
        time.sleep(0.2)


def portal(button):
    # A client of the AT-SPI library that looks again and again can block for good, so each step
    # has a process of its own and a time limit. This goes on until it is killed.
    step = ["timeout", "--foreground", "10", sys.executable, __file__, "portal-step", button]
    while True:
        subprocess.run(step, check=False)
        time.sleep(0.3)


def portal_step(button):
    nodes = list(below(Atspi.get_desktop(0), skipping="gnome-shell"))
    switch = next((it for it in nodes if it.get_role_name() == "check box"), None)
    if switch and switch.get_state_set().contains(Atspi.StateType.CHECKED):
        buttons = (it for it in nodes if it.get_role_name() == "push button")
        next(it for it in buttons if button in it.get_name()).do_action(0)
    elif switch:
        switch.do_action(0)


globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
