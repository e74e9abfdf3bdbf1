//! Files that take a session's content out of the home.

use crate::Home;
use std::fs::File;
use std::io;
use std::path::{self, Path};

/// What becomes of a file that is already there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Replace,
    Refuse,
}

impl Home {
    /// Creates a file for its owner alone, since it shows what was on the screen or was typed.
    pub fn export(&self, path: &Path, existing: Existing) -> io::Result<File> {
        if self.contains(path) {
            let why = "it is in the home that holds the record, where `forget` would miss it";
            return Err(io::Error::other(why));
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.write(true).create(true).truncate(true).create_new(existing == Existing::Refuse);
        let file = options.open(path)?;
        // A file that was already there kept its mode. A device or a pipe is not ours to change.
        #[cfg(unix)]
        if file.metadata()?.is_file() {
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        }
        Ok(file)
    }

    fn contains(&self, path: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().ok();
        let target = real(path).or_else(|| real(path::absolute(path).ok()?.parent()?));
        target.zip(real(self.path())).is_some_and(|(target, home)| target.starts_with(home))
    }
}
