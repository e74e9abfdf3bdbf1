//! A disk that a test can fail, and that knows what it has really made durable.

use agent_store::{Store, StoreError};
use redb::backends::FileBackend;
use redb::{BackendError, StorageBackend};
use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

#[derive(Clone, Debug)]
pub enum Operation {
    Write {
        offset: usize,
        data: Vec<u8>,
    },
    SetLen(usize),
    Sync,
    /// Of a session's content file, with its length.
    SyncContent(usize),
}

type Watcher = dyn Fn(Operation) -> io::Result<()> + Send + Sync;

struct Disk(FileBackend, Arc<Watcher>);

/// `watcher` sees each operation first, and may fail it.
pub fn open(
    home: &Path,
    watcher: impl Fn(Operation) -> io::Result<()> + Send + Sync + 'static,
) -> Result<Store, StoreError> {
    let watcher: Arc<Watcher> = Arc::new(watcher);
    Store::open_on(home, move |file| Box::new(Disk(FileBackend::new(file), watcher.clone())))
}

impl fmt::Debug for Disk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

type Edge = Bound<u64>;
type Answer<T = ()> = Result<T, BackendError>;

macro_rules! passed_on {
    ($($name:ident -> $value:ty),*) => {$(
        fn $name(&self, start: Edge, end: Edge) -> Answer<$value> {
            self.0.$name(start, end)
        }
    )*};
}

impl StorageBackend for Disk {
    fn write(&self, offset: u64, data: &[u8]) -> Answer {
        let operation = Operation::Write { offset: offset as usize, data: data.into() };
        self.1(operation).map_err(BackendError::Io)?;
        self.0.write(offset, data)
    }

    fn set_len(&self, len: u64) -> Answer {
        self.1(Operation::SetLen(len as usize)).map_err(BackendError::Io)?;
        self.0.set_len(len)
    }

    fn sync_data(&self) -> Answer {
        let mut start = [0; 13];
        let is_content = self.0.read(0, &mut start).is_ok() && start == *b"agent content";
        let operation = match is_content {
            true => Operation::SyncContent(self.0.len()? as usize),
            false => Operation::Sync,
        };
        self.1(operation).map_err(BackendError::Io)
    }

    fn len(&self) -> Answer<u64> {
        self.0.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Answer {
        self.0.read(offset, out)
    }

    fn close(&self) -> Answer {
        self.0.close()
    }

    passed_on!(
        try_lock_range -> bool,
        try_lock_shared_range -> bool,
        query_lock_range -> bool,
        unlock_range -> ()
    );
}
