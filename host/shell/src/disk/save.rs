//! Writes that either happen whole or leave things as they were.

use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

pub fn replace(root: &Dir, path: &Path, content: &str, old: Option<&Metadata>) -> io::Result<()> {
    if old.is_some() {
        // A rename alone would replace a file that is read-only.
        root.open_with(path, OpenOptions::new().write(true))?;
    }
    let draft = path.with_file_name(format!(".agent-{:016x}.tmp", fastrand::u64(..)));
    write_new(root, &draft, |mut file| {
        if let Some(old) = old {
            keep_owner(&file, old);
            file.set_permissions(old.permissions())?;
        }
        file.write_all(content.as_bytes())?;
        file.sync_data()?;
        drop(file);
        root.rename(&draft, root, path)
    })
}

pub fn create(root: &Dir, path: &Path, content: &str) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        root.create_dir_all(parent)?;
    }
    write_new(root, path, |mut file| file.write_all(content.as_bytes()))
}

/// Makes a file, and removes it again if `fill` fails.
fn write_new(root: &Dir, path: &Path, fill: impl FnOnce(File) -> io::Result<()>) -> io::Result<()> {
    let file = root.open_with(path, OpenOptions::new().write(true).create_new(true))?;
    fill(file).inspect_err(|_| drop(root.remove_file(path)))
}

/// Only root can give a file away. Anyone else becomes its owner, and can keep only the group.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use cap_std::fs::MetadataExt;
    let _ = std::os::unix::fs::fchown(file, None, Some(old.gid()));
    let _ = std::os::unix::fs::fchown(file, Some(old.uid()), None);
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}
