//! Looks for the driver without running anything.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};

pub const DRIVER: &str = "cua-driver";

pub const NOT_FOUND: &str =
    "Cua Driver is not installed; `/computer setup` in the TUI offers to install it";

/// Looks in PATH, then where Cua's installer puts it.
pub fn find_driver() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    find_program(DRIVER, env::split_paths(&path).chain(usual_folders()))
}

/// The first program of this name. Relative folders are skipped, since a repository could fill them.
pub fn find_program(name: &str, folders: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    folders
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(format!("{name}{EXE_SUFFIX}")))
        .find(|file| is_program(file))
}

fn usual_folders() -> impl Iterator<Item = PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let local = PathBuf::from(env::var_os("LOCALAPPDATA").unwrap_or_default());
    let windows = [home.join(".cua-driver/bin"), local.join("Programs/Cua/cua-driver/bin")];
    [home.join(".local/bin")].into_iter().chain(windows.into_iter().filter(|_| cfg!(windows)))
}

#[cfg(unix)]
fn is_program(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_program(file: &Path) -> bool {
    file.is_file()
}
