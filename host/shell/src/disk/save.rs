//! Writes that either happen whole or leave things as they were.

use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;

const LOOKED_AT: u64 = 4096;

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

/// What replacing a file with `content` changes besides its text, as sentences.
pub fn losses(root: &Dir, path: &Path, content: &str) -> io::Result<String> {
    const BOM: &str = "\u{feff}";
    let (old, mut start) = (root.metadata(path)?, Vec::new());
    if old.is_file() {
        root.open(path)?.take(LOOKED_AT).read_to_end(&mut start)?;
    }
    let has_crlf = |text: &[u8]| text.windows(2).any(|pair| pair == b"\r\n");
    #[cfg(unix)]
    let names = cap_std::fs::MetadataExt::nlink(&old);
    #[cfg(not(unix))]
    let names = 1;
    let losses = [
        (names > 1, " Its other names (hard links) keep the old content."),
        (
            has_crlf(&start) && content.contains('\n') && !content.contains("\r\n"),
            " Its lines ended in CRLF and now end in LF.",
        ),
        (
            start.starts_with(BOM.as_bytes()) && !content.starts_with(BOM),
            " Its byte order mark is gone.",
        ),
        (
            start.contains(&0) && !content.contains('\0'),
            " It was binary or UTF-16, and is now UTF-8 text.",
        ),
    ];
    Ok(losses.into_iter().filter_map(|(is_so, words)| is_so.then_some(words)).collect())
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
