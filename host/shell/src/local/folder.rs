//! Where one shell keeps its program, its commands and its saved state.

use crate::SHELL_PROGRAM;
use agent_home::Home;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use tempfile::TempDir;

const PROGRAM: &str = "shell.sh";

/// Removed when dropped. Its program stays locked until then, which shows that it is in use.
pub struct Folder {
    directory: TempDir,
    _program: File,
}

impl Folder {
    pub fn create(home: &Home) -> io::Result<Self> {
        let shells = home.folder("shells")?;
        remove_abandoned(&shells)?;
        let directory = TempDir::with_prefix_in("", shells)?;
        let draft = directory.path().join("draft");
        let mut program = File::create(&draft)?;
        program.lock()?;
        program.write_all(SHELL_PROGRAM.as_bytes())?;
        fs::rename(draft, directory.path().join(PROGRAM))?;
        Ok(Self { directory, _program: program })
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }
}

/// An `agent` that was killed leaves its folder, and the saved variables may be secrets.
fn remove_abandoned(shells: &Path) -> io::Result<()> {
    for folder in fs::read_dir(shells)?.flatten().map(|entry| entry.path()) {
        if File::open(folder.join(PROGRAM)).is_ok_and(|program| program.try_lock().is_ok()) {
            // Another `agent` may be removing it too.
            let _ = fs::remove_dir_all(folder);
        }
    }
    Ok(())
}
