//! The ways into the session's thread, and the way out to the front end.

use crate::errands::ErrandResult;
use crate::switch::{Switch, Trip};
use agent_core::session::{Cause, Op, Question, Update};
use agent_link::{Asker, Host};
use std::sync::{Arc, mpsc};
use std::thread;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;

pub enum Inbound {
    /// Several share a commit.
    Causes(Vec<Cause>),
    Trip(Trip),
    Asked(Asker, Question),
    Found(thread::Result<Box<ErrandResult>>),
}

#[derive(Clone)]
pub struct Handle {
    pub(crate) messages: mpsc::Sender<Inbound>,
    pub(crate) switch: Arc<Switch>,
}

/// A front end that has gone away is no reason to stop cleaning up.
#[derive(Clone)]
pub struct Updates(pub UnboundedSender<Update>);

impl Handle {
    /// Never blocks. `Off` has ended access by the time that this returns.
    pub fn send(&self, op: Op) {
        match op {
            Op::Off => self.trip(Trip::Off),
            op => self.tell(Cause::Op(op)),
        }
    }

    pub(crate) fn tell(&self, cause: Cause) {
        self.post(Inbound::Causes(vec![cause]));
    }

    pub(crate) fn post(&self, message: Inbound) {
        let _ = self.messages.send(message);
    }

    fn trip(&self, trip: Trip) {
        self.switch.trip(|| self.post(Inbound::Trip(trip)));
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
        self.post(Inbound::Asked(asker, question));
    }
}

impl Updates {
    pub fn send(&self, update: Update) {
        let _ = self.0.send(update);
    }

    pub fn info(&self, text: impl Into<String>) {
        self.send(Update::Info(text.into()));
    }

    pub fn warn(&self, text: impl Into<String>) {
        self.send(Update::Warning(text.into()));
    }
}
