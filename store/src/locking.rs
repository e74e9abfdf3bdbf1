//! A deadline on every wait for another process.
//!
//! redb waits for its file locks without limit, so one suspended process would hang every open,
//! read and write of the others. Its waits become polls here.

use crate::companion::Companion;
use redb::{BackendError, StorageBackend};
use std::io;
use std::ops::Bound;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// How long any operation waits for a lock that another process holds.
pub const DEADLINE: Duration = Duration::from_secs(5);

const FIRST_PAUSE: Duration = Duration::from_micros(50);
/// About one commit, so that a long wait does not lose every turn to newcomers.
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

/// Tries until there is a value or an error. None once the deadline has passed.
pub fn until_deadline<T, E>(
    mut attempt: impl FnMut() -> Result<Option<T>, E>,
) -> Result<Option<T>, E> {
    // Time that this process itself spent suspended is no reason to give up.
    let mut waited = Duration::ZERO;
    let mut pause = FIRST_PAUSE;
    loop {
        let began = Instant::now();
        let value = attempt()?;
        if value.is_some() || waited > DEADLINE {
            return Ok(value);
        }
        sleep(pause);
        waited += began.elapsed().min(DEADLINE / 10);
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

#[derive(Debug)]
pub struct WithDeadline {
    pub file: Box<dyn StorageBackend>,
    pub companion: Companion,
}

type Edge = Bound<u64>;
type Answer<T> = Result<T, BackendError>;

fn wait(mut try_lock: impl FnMut() -> Answer<bool>) -> Answer<()> {
    until_deadline(|| try_lock().map(|locked| locked.then_some(())))?
        .ok_or_else(|| BackendError::Io(io::ErrorKind::TimedOut.into()))
}

impl StorageBackend for WithDeadline {
    fn lock_range(&self, start: Edge, end: Edge) -> Answer<()> {
        wait(|| self.file.try_lock_range(start, end))
    }

    fn lock_shared_range(&self, start: Edge, end: Edge) -> Answer<()> {
        wait(|| self.file.try_lock_shared_range(start, end))
    }

    fn try_lock_range(&self, start: Edge, end: Edge) -> Answer<bool> {
        self.file.try_lock_range(start, end)
    }

    fn try_lock_shared_range(&self, start: Edge, end: Edge) -> Answer<bool> {
        self.file.try_lock_shared_range(start, end)
    }

    fn unlock_range(&self, start: Edge, end: Edge) -> Answer<()> {
        self.file.unlock_range(start, end)
    }

    fn query_lock_range(&self, start: Edge, end: Edge) -> Answer<bool> {
        self.file.query_lock_range(start, end)
    }

    fn len(&self) -> Answer<u64> {
        self.file.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Answer<()> {
        self.file.read(offset, out)
    }

    fn set_len(&self, len: u64) -> Answer<()> {
        self.file.set_len(len)
    }

    fn sync_data(&self) -> Answer<()> {
        // No event may count before the content that it names is durable.
        self.file.sync_data().and(self.companion.finish())
    }

    fn write(&self, offset: u64, data: &[u8]) -> Answer<()> {
        self.file.write(offset, data)
    }

    fn close(&self) -> Answer<()> {
        self.file.close()
    }
}
