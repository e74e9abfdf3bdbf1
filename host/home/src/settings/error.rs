//! What can be wrong with the settings.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("cannot read {}: {cause}. Check that it is a UTF-8 text file that you may read", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}. Check its folder's permissions and the free space", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("{}, line {line}: {problem}", path.display())]
    Invalid { path: PathBuf, line: usize, problem: String },
    #[error("there is no profile {name:?}. {}", choices(known))]
    NoProfile { name: String, known: Vec<String> },
    /// A key or a value that the caller gave. The file was not changed.
    #[error("{0}")]
    Argument(String),
}

fn choices(known: &[String]) -> String {
    match known {
        [] => {
            "Make one with, for example, `agent config set profiles.NAME.shell.mode sandbox`".into()
        }
        _ => format!("Choose one of: {}", known.join(", ")),
    }
}
