//! Who is alive. A file lock ends with its process, which an event in the log cannot do.

use crate::Home;
use agent_core::SessionId;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

/// Looking at a lock holds it for an instant, so one failed try does not mean that it is taken.
const TRIES: u32 = 5;
const BETWEEN_TRIES: Duration = Duration::from_millis(4);

#[derive(Clone, Debug)]
pub struct Lock {
    home: Home,
    name: String,
}

/// Lets the lock go when dropped.
#[derive(Debug)]
pub struct Held(File);

impl Home {
    /// Held by the process that has the session open.
    pub fn session_lock(&self, id: SessionId) -> Lock {
        self.lock(format!("session-{id}"))
    }

    /// Held by the session that is driving a desktop, such as `:0` or an endpoint.
    pub fn desktop_lock(&self, desktop: &str) -> Lock {
        let name = desktop.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
        self.lock(format!("desktop-{}", name.take(200).collect::<String>()))
    }

    /// Held by whoever uses a folder of the browser's.
    pub fn browser_lock(&self, folder: &str) -> Lock {
        self.lock(format!("browser-{folder}"))
    }

    /// Held while one of our own pages is served on this port, which our browser then keeps off.
    pub fn page_lock(&self, port: u16) -> Lock {
        self.lock(format!("page-{port}"))
    }

    /// Shared by every process that is showing a prompt.
    pub fn prompt_lock(&self) -> Lock {
        self.lock("prompt".into())
    }

    /// The sessions that some process has open.
    pub fn open_sessions(&self) -> Vec<SessionId> {
        self.open_sessions_with(".lock")
    }

    /// Those of them that have a file with this ending beside their lock.
    pub fn open_sessions_with(&self, ending: &str) -> Vec<SessionId> {
        let files = fs::read_dir(self.path().join("run")).into_iter().flatten().flatten();
        files
            .filter_map(|file| {
                let name = file.file_name().into_string().ok()?;
                name.strip_prefix("session-")?.strip_suffix(ending)?.parse().ok()
            })
            .filter(|id| self.session_lock(*id).is_held())
            .collect()
    }

    fn lock(&self, name: String) -> Lock {
        Lock { home: self.clone(), name }
    }
}

impl Lock {
    /// Takes it for this holder alone. None if somebody else has it.
    pub fn take(&self) -> io::Result<Option<Held>> {
        self.acquire(File::try_lock)
    }

    /// As [`Lock::take`], leaving a name for [`Lock::owner`].
    pub fn take_as(&self, owner: &str) -> io::Result<Option<Held>> {
        let held = self.take()?;
        if held.is_some() {
            fs::write(self.file("owner"), owner)?;
        }
        Ok(held)
    }

    /// Holds it beside any other sharers.
    pub fn share(&self) -> io::Result<Held> {
        self.acquire(File::try_lock_shared)?.ok_or_else(|| io::ErrorKind::WouldBlock.into())
    }

    pub fn owner(&self) -> Option<String> {
        fs::read_to_string(self.file("owner")).ok()
    }

    /// True also when that cannot be told, so that callers fail closed.
    pub fn is_held(&self) -> bool {
        match File::open(self.file("lock")) {
            Ok(file) => !matches!(try_briefly(file, File::try_lock), Ok(Some(_))),
            Err(error) => error.kind() != io::ErrorKind::NotFound,
        }
    }

    fn acquire(&self, how: Attempt) -> io::Result<Option<Held>> {
        self.home.folder("run")?;
        try_briefly(open_or_create(&self.file("lock"))?, how)
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.home.path().join("run").join(format!("{}.{extension}", self.name))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being spawned still shares the descriptor.
        let _ = self.0.unlock();
    }
}

type Attempt = fn(&File) -> Result<(), TryLockError>;

fn try_briefly(file: File, how: Attempt) -> io::Result<Option<Held>> {
    for _ in 0..TRIES {
        match how(&file) {
            Ok(()) => return Ok(Some(Held(file))),
            Err(TryLockError::WouldBlock) => sleep(BETWEEN_TRIES),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(None)
}

fn open_or_create(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_has_one_holder_until_it_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let lock = home.session_lock(SessionId(7));
        let held = lock.take_as("first").unwrap().unwrap();
        assert!(lock.take_as("second").unwrap().is_none());
        assert_eq!(lock.owner().as_deref(), Some("first"));
        assert_eq!(home.open_sessions(), [SessionId(7)]);
        drop(held);
        assert_eq!(home.open_sessions(), []);
    }

    #[test]
    fn a_shared_lock_is_held_until_its_last_sharer_lets_go() {
        let folder = tempfile::tempdir().unwrap();
        let lock = Home::at(folder.path()).prompt_lock();
        assert!(!lock.is_held());
        let (first, second) = (lock.share().unwrap(), lock.share().unwrap());
        drop(first);
        assert!(lock.is_held());
        drop(second);
        assert!(!lock.is_held());
    }
}
