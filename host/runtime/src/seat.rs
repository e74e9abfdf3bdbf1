//! The right to write one session: its lock and, for a TUI, its socket.

use crate::Handle;
use crate::engine::Message;
use crate::switch::Trip;
use agent_core::SessionId;
use agent_home::{Held, Home};
use agent_link::{Asker, Host, Listener, Question};
use std::io;
use std::sync::Arc;
use tokio::sync::oneshot;

pub struct Seat {
    pub id: SessionId,
    pub resumed: bool,
    // Declared first, so that the socket is gone before another process can take the lock.
    listener: Option<Listener>,
    _lock: Option<Held>,
}

impl Seat {
    /// Nobody else can know a new id, so a home that cannot be written does not stop this.
    pub fn fresh(home: &Home) -> Self {
        let id = SessionId(getrandom::u64().expect("the operating system has random numbers"));
        let lock = home.session_lock(id).take().ok().flatten();
        Self { id, resumed: false, listener: None, _lock: lock }
    }

    pub fn resume(home: &Home, id: SessionId) -> Result<Self, String> {
        match home.session_lock(id).take() {
            Ok(None) => Err(format!("session {id} is open in another agent; close it there first")),
            Ok(lock) => Ok(Self { id, resumed: true, listener: None, _lock: lock }),
            Err(error) => Err(format!(
                "cannot lock session {id}: {error}; check the permissions of {}",
                home.path().display()
            )),
        }
    }

    pub fn listen(
        &mut self,
        home: &Home,
        handle: &Handle,
        runtime: &tokio::runtime::Handle,
    ) -> io::Result<()> {
        self.listener = Some(Listener::bind(home, self.id, Arc::new(handle.clone()), runtime)?);
        Ok(())
    }

    pub fn is_listening(&self) -> bool {
        self.listener.is_some()
    }
}

impl Host for Handle {
    fn stop(&self) -> oneshot::Receiver<()> {
        let (saved, receiver) = oneshot::channel();
        self.trip(Trip::Kill(saved));
        receiver
    }

    fn is_sharing(&self) -> bool {
        self.switch.is_sharing()
    }

    fn ask(&self, asker: Asker, question: Question) {
        self.post(Message::Asked(asker, question));
    }
}
