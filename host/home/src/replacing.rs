//! Giving a file new content, all at once.

use std::io::{self, Write};
use std::path::Path;

/// A reader sees the old file or the new one. A link, as dotfile managers make, stays a link.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_atomically(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), bytes)
}

/// Like [`replace_file`], but a link is itself replaced, and what it points to is left alone.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
