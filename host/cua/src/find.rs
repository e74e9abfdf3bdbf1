//! Looks for the driver without running anything.

use agent_process::find_program;
use std::env;
use std::path::PathBuf;

pub const DRIVER: &str = "cua-driver";

pub const NOT_FOUND: &str =
    "Cua Driver is not installed; `/computer setup` in the TUI offers to install it";

/// Looks in PATH, then where Cua's installer puts it.
pub fn find_driver() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    find_program(DRIVER, env::split_paths(&path).chain(usual_folders()))
}

fn usual_folders() -> impl Iterator<Item = PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let local = PathBuf::from(env::var_os("LOCALAPPDATA").unwrap_or_default());
    let windows = [home.join(".cua-driver/bin"), local.join("Programs/Cua/cua-driver/bin")];
    [home.join(".local/bin")].into_iter().chain(windows.into_iter().filter(|_| cfg!(windows)))
}
