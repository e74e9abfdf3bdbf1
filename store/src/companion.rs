//! Syncing a session's content at the same time as the log.
//!
//! redb commits in two phases, each ended by a sync, and only the second makes the commit count.
//! So the content need only be durable by the end of the first, which is where it is waited for.

use redb::{BackendError, StorageBackend};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

#[derive(Clone, Debug, Default)]
pub struct Companion(Arc<Mutex<Option<Syncing>>>);

type Syncing = JoinHandle<Result<(), BackendError>>;

impl Companion {
    pub fn begin(&self, file: Box<dyn StorageBackend>) -> io::Result<()> {
        *self.syncing() = Some(thread::Builder::new().spawn(move || file.sync_data())?);
        Ok(())
    }

    pub fn finish(&self) -> Result<(), BackendError> {
        let mut held = self.syncing();
        let Some(syncing) = held.take() else { return Ok(()) };
        syncing.join().unwrap_or_else(|_| Err(BackendError::Io(io::ErrorKind::Other.into())))
    }

    fn syncing(&self) -> MutexGuard<'_, Option<Syncing>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
