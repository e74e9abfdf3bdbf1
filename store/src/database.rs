//! The connection to `log.redb`. It is made anew after any fault, so a full disk or a suspended
//! peer fails one operation and not the rest of the process's life.

use crate::companion::Companion;
use crate::content::{create_private_folder, sync_folder};
use crate::error::{Attempt, Trouble};
use crate::locking::{WithDeadline, until_deadline};
use crate::preview::Preview;
use crate::{Result, StoreError, projections, tables};
use redb::{
    ConcurrencyMode, DatabaseError, ReadTransaction, ReadableDatabase, StorageBackend,
    TransactionError, WriteTransaction,
};
use std::cell::Cell;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use tempfile::NamedTempFile;

/// An append touches a few pages, and a peer's commit empties the cache anyway.
const CACHE_BYTES: usize = 2 << 20;

type Disk = Box<dyn Fn(File) -> Box<dyn StorageBackend> + Send + Sync>;

pub struct Database {
    home: PathBuf,
    path: PathBuf,
    disk: Disk,
    companion: Companion,
    connection: Mutex<Option<Connection>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone)]
enum Connection {
    Reader(Arc<redb::ReadOnlyDatabase>),
    Writer(Arc<redb::Database>),
    Older(Arc<Preview>),
}

impl Database {
    pub fn new(home: &Path, disk: Disk) -> Self {
        let (companion, connection) = Default::default();
        Self { home: home.into(), path: home.join("log.redb"), disk, companion, connection }
    }

    /// True also when that cannot be told, so that opening it gives the cause.
    pub fn exists(&self) -> bool {
        self.path.try_exists().unwrap_or(true)
    }

    pub fn connect(&self, access: Access) -> Result<()> {
        self.guarded(|| match access {
            Access::Read => self.reader().map(drop),
            Access::Write => self.writer().map(drop),
        })
    }

    pub fn read<T>(&self, work: impl FnOnce(&ReadTransaction) -> Attempt<T>) -> Result<T> {
        self.guarded(|| {
            let connection = self.reader()?;
            let transaction = connection.begin_read()?;
            tables::is_current(&transaction.open_table(tables::VERSIONS)?)?;
            work(&transaction)
        })
    }

    /// One durable transaction, which commits only if `work` succeeds.
    pub fn write<T>(&self, work: impl FnOnce(&WriteTransaction) -> Attempt<T>) -> Result<T> {
        self.guarded(|| {
            let database = self.writer()?;
            let transaction = begin_write(&database)?;
            // A newer binary may have upgraded the log since this one opened it.
            tables::is_current(&transaction.open_table(tables::VERSIONS)?)?;
            // Left behind, a failed sync of the content would fail the next open or commit too.
            let value = work(&transaction).inspect_err(|_| drop(self.companion.finish()))?;
            transaction.commit().inspect_err(|_| drop(self.companion.finish()))?;
            Ok(value)
        })
    }

    /// Makes `file` durable before the transaction that is being written is.
    pub fn sync_along(&self, file: File) -> io::Result<()> {
        self.companion.begin((self.disk)(file))
    }

    fn reader(&self) -> Attempt<Connection> {
        let known = self.connection().clone();
        match known {
            Some(Connection::Older(preview)) if preview.is_behind()? => self.disconnect(),
            Some(connection) => return Ok(connection),
            None => {}
        }
        match builder().open_read_only_with_backend(self.backend(Access::Read)?) {
            Ok(database) if is_ready(&database)? => {
                let connection = Connection::Reader(Arc::new(database));
                return Ok(self.connection().get_or_insert(connection).clone());
            }
            Ok(database) if database.begin_read()?.open_table(tables::EVENTS).is_ok() => {
                let connection = Connection::Older(Preview::of(database, &builder())?.into());
                return Ok(self.connection().get_or_insert(connection).clone());
            }
            // A log that is only just made, or one whose writer was killed: a writer mends both.
            Ok(_) | Err(DatabaseError::RepairAborted) => {}
            Err(error) => return Err(error.into()),
        }
        self.writer().map(Connection::Writer)
    }

    fn writer(&self) -> Attempt<Arc<redb::Database>> {
        if let Some(Connection::Writer(database)) = &*self.connection() {
            return Ok(database.clone());
        }
        if !self.exists() {
            self.create()?;
        }
        let database = builder().create_with_backend(self.backend(Access::Write)?)?;
        if !is_ready(&database)? {
            let transaction = begin_write(&database)?;
            if !tables::is_current(&transaction.open_table(tables::VERSIONS)?)? {
                sync_folder(&self.home).map_err(StoreError::io(&self.home))?;
                projections::rebuild(&transaction)?;
                transaction.commit()?;
            }
        }
        let database = Arc::new(database);
        *self.connection() = Some(Connection::Writer(database.clone()));
        Ok(database)
    }

    /// Under another name first: redb would refuse for good a file that a crash left half made.
    fn create(&self) -> Attempt<()> {
        let failed = || StoreError::io(&self.path);
        create_private_folder(&self.home).map_err(failed())?;
        let draft = NamedTempFile::with_prefix_in("new-log-", &self.home).map_err(failed())?;
        let draft = draft.into_temp_path();
        builder().create(&draft)?.close()?;
        match draft.persist_noclobber(&self.path) {
            Err(lost) if lost.error.kind() != ErrorKind::AlreadyExists => {
                Err(failed()(lost.error).into())
            }
            _ => Ok(()),
        }
    }

    fn backend(&self, access: Access) -> Attempt<WithDeadline> {
        let file = File::options().read(true).write(access == Access::Write).open(&self.path);
        let file = file.map_err(StoreError::io(&self.path))?;
        if file.metadata().map_err(StoreError::io(&self.path))?.len() == 0 {
            return Err(Trouble::Damaged("it is empty".into()));
        }
        Ok(WithDeadline { file: (self.disk)(file), companion: self.companion.clone() })
    }

    fn connection(&self) -> MutexGuard<'_, Option<Connection>> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn guarded<T>(&self, work: impl FnOnce() -> Attempt<T>) -> Result<T> {
        let unreadable = || Err(Trouble::Damaged("a page of it makes no sense".into()));
        without_panic(work).unwrap_or_else(unreadable).map_err(|trouble| {
            if !matches!(trouble, Trouble::Other(_) | Trouble::Database(redb::Error::WouldBlock)) {
                self.disconnect();
            }
            trouble.in_log(&self.path)
        })
    }

    fn disconnect(&self) {
        let connection = self.connection().take();
        without_panic(|| drop(connection));
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.disconnect();
    }
}

impl Connection {
    fn begin_read(&self) -> Result<ReadTransaction, TransactionError> {
        match self {
            Self::Reader(database) => database.begin_read(),
            Self::Writer(database) => database.begin_read(),
            Self::Older(preview) => preview.copy.begin_read(),
        }
    }
}

fn builder() -> redb::Builder {
    let mut builder = redb::Builder::new();
    builder.set_concurrency_mode(ConcurrencyMode::MultiWriter).set_cache_size(CACHE_BYTES);
    builder
}

fn is_ready(database: &impl ReadableDatabase) -> Attempt<bool> {
    match database.begin_read()?.open_table(tables::VERSIONS) {
        Err(redb::TableError::TableDoesNotExist(_)) => Ok(false),
        versions => tables::is_current(&versions?),
    }
}

fn begin_write(database: &redb::Database) -> Attempt<WriteTransaction> {
    let transaction = until_deadline(|| match database.try_begin_write() {
        Err(TransactionError::WouldBlock) => Ok(None),
        other => other.map(Some),
    })?;
    Ok(transaction.ok_or(TransactionError::WouldBlock)?)
}

/// redb trusts its pages, and may panic on a damaged one. That is an error here, not a crash, so
/// the panic hook that was in place at the first call does not hear of it.
fn without_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static CATCHING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    if !std::thread::panicking() {
        HOOK.call_once(|| {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |panic| match CATCHING.get() {
                true => tracing::error!("reading the log: {panic}"),
                false => earlier(panic),
            }));
        });
    }
    let was_catching = CATCHING.replace(true);
    let value = panic::catch_unwind(AssertUnwindSafe(work)).ok();
    CATCHING.set(was_catching);
    value
}
