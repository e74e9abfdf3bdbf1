//! KWin with virtual monitors, and KDE's portal. It needs Debian 13 and a DRM device.

use super::{Desktop, Kind, Screenshot, Session};
use std::fs;

/// KWin trusts the portal because of a desktop entry, which it finds only through a menu.
const MENU: &str =
    "<Menu><Name>Applications</Name><DefaultAppDirs/><Include><All/></Include></Menu>";

impl Desktop {
    pub fn plasma(width: u32, height: u32) -> Self {
        Self::plasma_with(1, (width, height))
    }

    /// The portal shows no dialog, as if the person had allowed remote control for good.
    pub fn plasma_with(monitors: u32, (width, height): (u32, u32)) -> Self {
        let mut session = Session::new();
        for (name, value) in [
            ("XDG_CURRENT_DESKTOP", "KDE"),
            ("KDE_FULL_SESSION", "true"),
            ("KDE_SESSION_VERSION", "6"),
            ("XDG_SESSION_TYPE", "wayland"),
            ("WAYLAND_DISPLAY", "wayland-0"),
            ("GDK_BACKEND", "wayland"),
            ("QT_QPA_PLATFORM", "wayland"),
            ("QT_QUICK_BACKEND", "software"),
            ("QT_FORCE_STDERR_LOGGING", "1"),
            ("GSK_RENDERER", "cairo"),
            ("LIBGL_ALWAYS_SOFTWARE", "1"),
        ] {
            session.set(name, value);
        }
        fs::create_dir(session.path("home/config/menus")).unwrap();
        for (file, content) in [
            ("home/config/menus/applications.menu", MENU),
            ("home/config/kdeglobals", "[KDE]\nAnimationDurationFactor=0\nCursorBlinkRate=0\n"),
            ("home/config/kscreenlockerrc", "[Daemon]\nAutolock=false\n"),
            // Under emulation a key's release can take longer than the usual delay.
            ("home/config/kcminputrc", "[Keyboard]\nRepeatDelay=5000\n"),
            ("plasma.py", include_str!("plasma.py")),
        ] {
            fs::write(session.path(file), content).unwrap();
        }
        session.start_bus("system");
        session.start_bus("session");
        let desktop = Self { session, kind: Kind::Plasma };
        let session = &desktop.session;
        desktop.start_pipewire();
        session.spawn("wireplumber", &[]);
        session.start_accessibility();
        let mut kwin = session.command("kwin_wayland");
        kwin.env_remove("WAYLAND_DISPLAY").env_remove("QT_QPA_PLATFORM");
        kwin.env("KWIN_SCREENSHOT_NO_PERMISSION_CHECKS", "1");
        kwin.args(["--virtual", "--socket", "wayland-0"]);
        for (flag, number) in [("width", width), ("height", height), ("output-count", monitors)] {
            kwin.arg(format!("--{flag}={number}"));
        }
        session.start(&mut kwin);
        session.spawn("/usr/libexec/xdg-permission-store", &[]);
        session.wait_for_name("--session", "org.freedesktop.impl.portal.PermissionStore");
        session.wait_for_name("--session", "org.kde.KWin");
        desktop.ask_plasma(&["allow-remote-control"]);
        session.spawn("sh", &["-c", "exec /usr/lib/*/libexec/xdg-desktop-portal-kde"]);
        session.wait_for_name("--session", "org.freedesktop.impl.portal.desktop.kde");
        session.spawn("/usr/libexec/xdg-desktop-portal", &[]);
        session.wait_for_name("--session", "org.freedesktop.portal.Desktop");
        desktop
    }

    pub(super) fn plasma_screenshot(&self) -> Screenshot {
        let file = self.session.path("screen.png");
        self.ask_plasma(&["screenshot", file.to_str().unwrap()]);
        Screenshot::from_png(&fs::read(file).unwrap())
    }

    /// `plasma.py` lists the commands.
    pub fn ask_plasma(&self, args: &[&str]) -> String {
        let script = self.session.path("plasma.py");
        self.run("/usr/bin/python3", &[&[script.to_str().unwrap()], args].concat())
    }
}
