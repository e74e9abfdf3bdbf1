//! GNOME Shell on Wayland with virtual monitors, drawn in software.

use super::{App, Desktop, Kind, Screenshot, Session};
use std::fs;

const SETTINGS: &str = "\
[org/gnome/shell]
welcome-dialog-last-shown-version='999'
[org/gnome/desktop/interface]
enable-animations=false
enable-hot-corners=false
cursor-blink=false
toolkit-accessibility=true
[org/gnome/desktop/notifications]
show-banners=false
[org/gnome/desktop/background]
picture-options='none'
";

impl Desktop {
    pub fn gnome(width: u32, height: u32) -> Self {
        Self::gnome_with(&[(width, height)], "")
    }

    /// A monitor with this much room at this scale, right of an unscaled one, as GNOME 50 does it.
    pub fn gnome_scaled((width, height): (u32, u32), scale: f64) -> Self {
        let [width, height] = [width, height].map(|it| (f64::from(it) * scale) as u32);
        let logical = "[org/gnome/mutter]\nexperimental-features=['scale-monitor-framebuffer']\n";
        let desktop = Self::gnome_with(&[(width, height), (800, 600)], logical);
        desktop.ask_gnome(&["arrange", &scale.to_string()]);
        desktop
    }

    /// `settings` is more of GLib's key file.
    pub fn gnome_with(monitors: &[(u32, u32)], settings: &str) -> Self {
        let mut session = Session::new();
        session.set("XDG_CURRENT_DESKTOP", "GNOME");
        session.set("XDG_SESSION_TYPE", "wayland");
        session.set("WAYLAND_DISPLAY", "wayland-0");
        session.set("GDK_BACKEND", "wayland");
        session.set("QT_QPA_PLATFORM", "wayland");
        session.set("GSETTINGS_BACKEND", "keyfile");
        session.set("LIBGL_ALWAYS_SOFTWARE", "1");
        let folder = session.path("home/config/glib-2.0/settings");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("keyfile"), [SETTINGS, settings].concat()).unwrap();
        fs::write(session.path("gnome.py"), include_str!("gnome.py")).unwrap();
        session.start_bus("system");
        session.start_bus("session");
        let desktop = Self { session, kind: Kind::Gnome };
        let session = &desktop.session;
        desktop.gnome_helper(&["display-manager"]);
        desktop.start_pipewire();
        session.spawn("wireplumber", &[]);
        session.start_accessibility();
        session.wait_for_name("--system", "org.gnome.DisplayManager");
        desktop.start_gnome_shell(monitors);
        desktop
    }

    pub fn start_gnome_shell(&self, monitors: &[(u32, u32)]) {
        let session = &self.session;
        let starts = || session.log().matches("GNOME Shell started").count();
        let earlier = starts();
        let mut shell = session.command("gnome-shell");
        shell.args(["--headless", "--wayland", "--no-x11", "--wayland-display", "wayland-0"]);
        shell.args(
            monitors.iter().map(|(width, height)| format!("--virtual-monitor={width}x{height}")),
        );
        session.start(&mut shell);
        session.wait_for("GNOME Shell", || (starts() > earlier).then_some(()));
        session.wait_for_name("--session", "org.gnome.Mutter.RemoteDesktop");
        // It starts in the overview, where windows get no input.
        assert!(self.gnome_helper(&["leave-overview"]).wait().success(), "{}", self.log());
    }

    pub fn start_pipewire(&self) {
        self.spawn("pipewire", &[]);
        self.session.wait_for_file("run/pipewire-0");
    }

    pub fn start_portal(&self) {
        self.spawn("/usr/libexec/xdg-permission-store", &[]);
        self.spawn("/usr/libexec/xdg-desktop-portal-gnome", &[]);
        self.session.wait_for_name("--session", "org.freedesktop.impl.portal.desktop.gnome");
        self.spawn("/usr/libexec/xdg-desktop-portal", &[]);
        self.session.wait_for_name("--session", "org.freedesktop.portal.Desktop");
    }

    pub(super) fn gnome_screenshot(&self) -> Screenshot {
        let file = self.session.path("screen.png");
        self.ask_gnome(&["screenshot", file.to_str().unwrap()]);
        Screenshot::from_png(&fs::read(file).unwrap())
    }

    pub(super) fn gnome_window(&self, part: &str) -> Option<u32> {
        self.ask_gnome(&["window", part]).trim().parse().ok()
    }

    pub(super) fn gnome_focus(&self) -> Option<u32> {
        self.ask_gnome(&["focused"]).trim().parse().ok()
    }

    fn ask_gnome(&self, args: &[&str]) -> String {
        let script = self.session.path("gnome.py");
        self.run("/usr/bin/python3", &[&[script.to_str().unwrap()], args].concat())
    }

    /// Does something as the person would. `gnome.py` lists the commands.
    pub fn gnome_helper(&self, args: &[&str]) -> App {
        self.start(self.command("/usr/bin/python3").arg(self.session.path("gnome.py")).args(args))
    }
}
