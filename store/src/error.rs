//! Why the store could not do something.

use crate::DEADLINE;
use agent_core::SessionId;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the log changed while this was being decided; read it again and retry")]
    Stale,
    #[error(
        "another process has kept {} locked for {} seconds; if an agent is suspended, resume or \
         end it, then try again",
        .0.display(),
        DEADLINE.as_secs()
    )]
    Busy(PathBuf),
    #[error(
        "cannot use {}: {source}; check its permissions and the free disk space, then try again",
        path.display()
    )]
    Io { path: PathBuf, source: io::Error },
    #[error(
        "{} is damaged ({cause}) and has been kept; restore it from a backup, or move it aside to \
         start a new log",
        path.display()
    )]
    Damaged { path: PathBuf, cause: String },
    #[error("{} was written by a newer version of agent; upgrade to open it", .0.display())]
    Newer(PathBuf),
    #[error("no session's id starts with `{0}`; `agent sessions` lists them")]
    NoSession(String),
    #[error("`{prefix}` starts the ids of {count} sessions; give more of the id")]
    Ambiguous { prefix: String, count: usize },
    #[error(
        "an image of session {0} is forgotten, missing or damaged; `agent replay --verify` says \
         which"
    )]
    NoImage(SessionId),
    #[error(
        "{} is missing or was cut short; restore it from a backup, or run `agent sessions forget \
         {id}` to go on without it",
        path.display()
    )]
    LostContent { path: PathBuf, id: SessionId },
    #[error("cannot record {0}; this is a bug in agent, please report it")]
    Misuse(&'static str),
}

impl StoreError {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.into(), source }
    }
}

/// What goes wrong inside a transaction, where the log's path is not at hand.
#[derive(Debug)]
pub(crate) enum Trouble {
    Database(redb::Error),
    Damaged(String),
    Newer,
    /// Nothing is wrong with the open database.
    Other(StoreError),
}

pub(crate) type Attempt<T> = Result<T, Trouble>;

impl Trouble {
    pub fn in_log(self, path: &Path) -> StoreError {
        use redb::Error::*;
        let path = path.to_owned();
        match self {
            Self::Other(error) => error,
            Self::Damaged(cause) | Self::Database(Corrupted(cause)) => {
                StoreError::Damaged { path, cause }
            }
            Self::Newer | Self::Database(LockProtocolMismatch) => StoreError::Newer(path),
            Self::Database(WouldBlock | DatabaseAlreadyOpen) => StoreError::Busy(path),
            Self::Database(Io(source)) => match source.kind() {
                io::ErrorKind::TimedOut => StoreError::Busy(path),
                io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => {
                    StoreError::Damaged { path, cause: source.to_string() }
                }
                _ => StoreError::Io { path, source },
            },
            Self::Database(
                error @ (PreviousIo | DatabaseClosed | Unsupported | Backend(_) | LockPoisoned(_)),
            ) => StoreError::Io { path, source: io::Error::other(error.to_string()) },
            Self::Database(error) => StoreError::Damaged { path, cause: error.to_string() },
        }
    }
}

impl From<StoreError> for Trouble {
    fn from(error: StoreError) -> Self {
        Self::Other(error)
    }
}

macro_rules! from_redb {
    ($($error:ident),*) => {$(
        impl From<redb::$error> for Trouble {
            fn from(error: redb::$error) -> Self {
                Self::Database(error.into())
            }
        }
    )*};
}

from_redb!(CommitError, DatabaseError, StorageError, TableError, TransactionError);
