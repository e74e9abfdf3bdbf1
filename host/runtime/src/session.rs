//! Starting a session, and the handle through which a front end drives it.

use crate::engine::{Engine, Message};
use crate::switch::{Switch, Trip};
use crate::{Op, Options, Update};
use agent_core::Surface;
use agent_home::Home;
use std::io::{self, IsTerminal};
use std::sync::{Arc, mpsc};
use std::thread;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// The cause and the next step.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(pub(crate) String);

/// Proof that a person can be asked. A session without one never gets a gate that grants.
pub struct Terminal(());

pub struct Session {
    pub handle: Handle,
    pub updates: UnboundedReceiver<Update>,
}

#[derive(Clone)]
pub struct Handle {
    pub(crate) messages: mpsc::Sender<Message>,
    pub(crate) switch: Arc<Switch>,
}

/// The way to the front end. One that has gone away is no reason to stop cleaning up.
#[derive(Clone)]
pub(crate) struct Updates(UnboundedSender<Update>);

impl Terminal {
    pub fn detect() -> Option<Self> {
        (io::stdin().is_terminal() && io::stdout().is_terminal()).then_some(Self(()))
    }
}

impl Session {
    /// Call it inside a multi-threaded tokio runtime.
    pub fn interactive(_: Terminal, home: Home, options: Options) -> Result<Self, StartError> {
        Self::start(Surface::Tui, home, options)
    }

    /// As [`Session::interactive`], with a gate that grants nothing.
    pub fn headless(home: Home, options: Options) -> Result<Self, StartError> {
        Self::start(Surface::Run, home, options)
    }

    fn start(surface: Surface, home: Home, options: Options) -> Result<Self, StartError> {
        let (messages, inbox) = mpsc::channel();
        let (outbox, updates) = unbounded_channel();
        let handle = Handle { messages, switch: Arc::default() };
        let engine = Engine::start(surface, home, &options, handle.clone(), Updates(outbox))?;
        thread::Builder::new()
            .name("session".into())
            .spawn(move || engine.run(&options, &inbox))
            .map_err(|error| StartError(format!("cannot start a thread: {error}")))?;
        Ok(Self { handle, updates })
    }
}

impl Handle {
    /// Never blocks. `Off` has ended access by the time that this returns.
    pub fn send(&self, op: Op) {
        match op {
            Op::Off => self.trip(Trip::Off),
            op => self.post(Message::Op(op)),
        }
    }

    pub(crate) fn trip(&self, trip: Trip) {
        self.switch.trip(trip);
        self.post(Message::Wake);
    }

    pub(crate) fn post(&self, message: Message) {
        let _ = self.messages.send(message);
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
