//! Where things are kept.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};
use std::{env, io};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home(PathBuf);

impl Home {
    /// `$AGENT_HOME` if that is absolute, else `~/.agent`. Nothing is created.
    pub fn locate() -> io::Result<Self> {
        let chosen = env::var_os("AGENT_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let usual = || Some(env::home_dir().filter(|path| path.is_absolute())?.join(".agent"));
        chosen.or_else(usual).map(Self).ok_or_else(|| {
            io::Error::other("there is no home directory; set AGENT_HOME to an absolute path")
        })
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    /// Makes the home if it is missing, and closes it to everyone but its owner.
    pub fn create(&self) -> io::Result<()> {
        create_private(&self.0)
    }

    /// A folder inside the home, made if it is missing.
    pub fn folder(&self, name: &str) -> io::Result<PathBuf> {
        self.create()?;
        let path = self.0.join(name);
        create_private(&path)?;
        Ok(path)
    }
}

/// A leading `~` stands for the user's home directory.
pub fn expand_tilde(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

#[cfg(unix)]
fn create_private(path: &Path) -> io::Result<()> {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{DirBuilderExt, PermissionsExt};

    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let mode = path.metadata()?.permissions().mode();
    if mode & 0o077 != 0 {
        set_permissions(path, Permissions::from_mode(mode & 0o700))?;
    }
    Ok(())
}

/// A folder under the user's profile inherits the profile's access list.
#[cfg(not(unix))]
fn create_private(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(path)
}
