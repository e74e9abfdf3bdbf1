//! The part of this machine that every confined program may read.

use std::path::{Path, PathBuf};

/// A list of what is shown, since the rest of a machine has data and sockets in any place.
pub const FOLDERS: [&str; 16] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/etc",
    "/opt",
    "/sys",
    "/nix/store",
    "/var/cache/fontconfig",
    "/var/lib/dpkg",
    "/var/lib/libreoffice",
    "/var/lib/texmf",
    "/var/lib/xkb",
];

/// Each confined program has its own of these.
pub const REPLACED: [&str; 5] = ["/proc", "/dev", "/run", "/tmp", "/var/tmp"];

pub fn is_root() -> bool {
    #[cfg(unix)]
    return rustix::process::geteuid().is_root();
    #[cfg(not(unix))]
    false
}

/// What below `folder` only its owner or its group may read, such as the hashes of passwords.
#[cfg(unix)]
pub fn kept_from_others(folder: &Path) -> Vec<PathBuf> {
    use std::os::unix::fs::MetadataExt;
    let mut found = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        match entry.metadata() {
            Ok(it) if it.mode() & 0o004 == 0 => found.push(entry.path()),
            Ok(it) if it.is_dir() => found.extend(kept_from_others(&entry.path())),
            _ => {}
        }
    }
    found
}

#[cfg(not(unix))]
pub fn kept_from_others(_: &Path) -> Vec<PathBuf> {
    Vec::new()
}
