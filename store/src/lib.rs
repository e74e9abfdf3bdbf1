//! The log, its projections and each session's content. `docs/record.md` has the stored format.
//!
//! Any number of processes share one [`Store`]'s files. Every method blocks, and gives up with
//! [`StoreError::Busy`] when another process has held a lock for longer than [`DEADLINE`].

mod append;
mod companion;
mod content;
mod database;
mod envelope;
mod error;
mod first_format;
mod locking;
mod preview;
mod projections;
mod read;
mod secrets;
mod tables;
mod verify;

pub use agent_core::Version;
pub use append::Append;
pub use error::StoreError;
pub use locking::DEADLINE;
pub use verify::{Fault, Verified, Verify, parse_hash};

use content::{Contents, Waiting};
use database::{Access, Database};
use redb::StorageBackend;
use redb::backends::FileBackend;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    database: Database,
    contents: Contents,
    waiting: Waiting,
}

impl Store {
    /// Opens the log of this home, and makes it if there is none.
    pub fn open(home: &Path) -> Result<Self> {
        Self::open_on(home, plain_file)
    }

    /// As [`Store::open`], with `disk` between the log and its file, and syncing the content.
    pub fn open_on(
        home: &Path,
        disk: impl Fn(File) -> Box<dyn StorageBackend> + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::start(home, Database::new(home, Box::new(disk)), Access::Write)
    }

    /// Opens the log for an audit, or gives None if there is none. Until the first append it
    /// neither changes a sound file nor waits for a process that is writing.
    pub fn inspect(home: &Path) -> Result<Option<Self>> {
        let database = Database::new(home, Box::new(plain_file));
        database.exists().then(|| Self::start(home, database, Access::Read)).transpose()
    }

    fn start(home: &Path, database: Database, access: Access) -> Result<Self> {
        database.connect(access)?;
        let contents = Contents::new(home);
        Ok(Self(Arc::new(Shared { database, contents, waiting: Waiting::default() })))
    }
}

fn plain_file(file: File) -> Box<dyn StorageBackend> {
    Box::new(FileBackend::new(file))
}
