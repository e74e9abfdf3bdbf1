//! `agent computer setup`: guidance for this platform. It runs and writes nothing.

use super::plugin::catalogue;
use super::status;
use crate::failure::Outcome;
use agent_cua::Installer;
use std::env::consts::OS;
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {}

const LINUX: &str = "\
The built-in Linux backend needs a graphical session, and at-spi2-core to read elements.
With no display, `/computer on private` starts a desktop of its own, for which it needs
Xvfb, a window manager and dbus. Cua Driver is optional here.";

const MACOS: &str = "\
macOS gives Screen Recording and Accessibility to an app, and only you can allow them.
For Cua Driver, first run `cua-driver permissions grant`, which asks for both and so gets
CuaDriver listed. Then allow it in System Settings > Privacy & Security.";

const OTHER: &str = "\
Here agent works through Cua Driver, which must run in your own signed-in session.";

pub fn run(_: Args) -> Outcome {
    let status = catalogue()?.read_only().status();
    let platform = match OS {
        "linux" => LINUX,
        "macos" => MACOS,
        _ => OTHER,
    };
    let mut out = io::stdout().lock();
    writeln!(out, "{}\n\n{platform}\n", status::describe(&status))?;
    if status.driver.is_none() {
        writeln!(
            out,
            "To install Cua Driver, run `agent` and type `/computer setup`. It asks first:"
        )?;
        for paragraph in Installer::for_this_platform().prompt() {
            writeln!(out, "  {paragraph}")?;
        }
        writeln!(out)?;
    }
    writeln!(out, "To give access, run `agent` and type `/computer on`.")?;
    writeln!(out, "To check each backend, run `agent computer doctor`.")?;
    Ok(writeln!(out, "This command changed nothing.")?)
}
