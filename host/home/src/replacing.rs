//! Giving a file new content, all at once.

use std::io::{self, Write};
use std::path::Path;

/// A reader sees the old file or the new one. A link, as dotfile managers make, stays a link.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&target)?;
    Ok(())
}
