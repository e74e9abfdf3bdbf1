//! The right to write one session: its lock and, for a TUI, its socket.

use crate::Handle;
use agent_core::SessionId;
use agent_home::{Held, Home};
use agent_link::Listener;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

pub struct SessionLock {
    pub id: SessionId,
    // Declared first, so that the socket is gone before another process can take the lock.
    listener: Option<Listener>,
    _lock: Option<Held>,
}

#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error("session {0} is open in another agent; close it there first")]
    Taken(SessionId),
    #[error("cannot lock session {id}: {source}; check the permissions of {}", home.display())]
    Io { id: SessionId, home: PathBuf, source: io::Error },
    #[error(
        "This session has no socket ({source}), so it cannot share, and `agent computer stop` \
         takes effect only at its next call. Check the permissions of {}.", home.display()
    )]
    NoSocket { home: PathBuf, source: io::Error },
}

impl SessionLock {
    /// Nobody else can know a new id, so a home that cannot be written does not stop this.
    pub fn fresh(home: &Home) -> Self {
        let id = SessionId(getrandom::u64().expect("the operating system has random numbers"));
        Self { id, listener: None, _lock: home.session_lock(id).take().ok().flatten() }
    }

    pub fn take(home: &Home, id: SessionId) -> Result<Self, LockError> {
        match home.session_lock(id).take() {
            Ok(None) => Err(LockError::Taken(id)),
            Ok(lock) => Ok(Self { id, listener: None, _lock: lock }),
            Err(source) => Err(LockError::Io { id, home: home.path().into(), source }),
        }
    }

    pub fn listen(
        &mut self,
        home: &Home,
        handle: &Handle,
        tasks: &tokio::runtime::Handle,
    ) -> Result<(), LockError> {
        let bound = Listener::bind(home, self.id, Arc::new(handle.clone()), tasks);
        let no_socket = |source| LockError::NoSocket { home: home.path().into(), source };
        self.listener = Some(bound.map_err(no_socket)?);
        Ok(())
    }
}
