//! Real desktops with no screen, and an app that reports what it receives.

mod chromium;
mod confined;
mod gnome;
mod plasma;
mod probe;
mod screenshot;
mod session;
mod sway;
#[cfg(test)]
mod tests;
mod x11;

pub use probe::Probe;
pub use screenshot::{MAGENTA, Screenshot};
pub use session::App;

use session::Session;
use std::path::Path;
use std::process::Command;

/// A display server, a window manager and buses with accessibility on. Dropping it ends them all,
/// and every app that it started.
pub struct Desktop {
    session: Session,
    kind: Kind,
}

enum Kind {
    X11,
    Gnome,
    Plasma,
    Sway,
}

impl Desktop {
    /// What a program needs to run here. It has no `HOME` or `PATH`.
    pub fn env(&self) -> Vec<(String, String)> {
        self.session.env()
    }

    /// The home folder of the apps that are started here.
    pub fn home(&self) -> &Path {
        self.session.home()
    }

    /// A command with this desktop's environment and nothing else of the test's but `PATH`.
    pub fn command(&self, program: &str) -> Command {
        self.session.command(program)
    }

    /// Starts an app, which runs until it is killed or the desktop ends.
    pub fn spawn(&self, program: &str, args: &[&str]) -> App {
        self.start(self.command(program).args(args))
    }

    /// As [`Desktop::spawn`], for a [`Desktop::command`] that needs more than arguments.
    pub fn start(&self, command: &mut Command) -> App {
        self.session.start(command)
    }

    /// Runs a tool such as `xdotool` to its end, and gives what it printed. It must succeed.
    #[track_caller]
    pub fn run(&self, program: &str, args: &[&str]) -> String {
        self.session.run(program, args)
    }

    /// Kills every `program` that was started here.
    pub fn kill(&self, program: &str) {
        self.session.kill(program);
    }

    /// The whole screen, read without any of the product's code.
    pub fn screenshot(&self) -> Screenshot {
        match self.kind {
            Kind::X11 => self.x11_screenshot(),
            Kind::Gnome => self.gnome_screenshot(),
            Kind::Plasma => self.plasma_screenshot(),
            Kind::Sway => self.sway_screenshot(),
        }
    }

    /// Waits until a window whose title has `part` in it is showing, and gives the display
    /// server's id for it.
    #[track_caller]
    pub fn wait_for_window(&self, part: &str) -> u32 {
        self.session.wait_for(&format!("a window called {part}"), || match self.kind {
            Kind::X11 => self.x11_window(part),
            Kind::Gnome => self.gnome_window(part),
            Kind::Plasma => self.ask_plasma(&["window", part]).trim().parse().ok(),
            Kind::Sway => self.sway_window(part),
        })
    }

    /// The id of the window that has the focus.
    pub fn active_window(&self) -> Option<u32> {
        match self.kind {
            Kind::X11 => self.x11_focus(),
            Kind::Gnome => self.gnome_focus(),
            Kind::Plasma => self.ask_plasma(&["focused"]).trim().parse().ok(),
            Kind::Sway => panic!("the rig cannot ask sway for its focus"),
        }
    }

    pub fn is_wayland(&self) -> bool {
        !matches!(self.kind, Kind::X11)
    }

    /// What the servers and apps have written to stderr.
    pub fn log(&self) -> String {
        self.session.log()
    }
}

/// As root, Chromium starts only without its sandbox. Anyone else keeps that protection.
pub fn chromium_as_root() -> Option<&'static str> {
    rustix::process::geteuid().is_root().then_some("--no-sandbox")
}
