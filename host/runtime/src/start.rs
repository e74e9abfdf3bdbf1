//! Starting a session.

use crate::config::Loaded;
use crate::handle::{Handle, Updates};
use crate::log::Log;
use crate::runtime::{Runtime, Shared};
use crate::session_lock::{LockError, SessionLock};
use agent_core::session::{Opening, Options, Problem, Update};
use agent_core::{Seq, Surface};
use agent_home::Home;
use agent_home::settings::SettingsError;
use agent_store::StoreError;
use std::io::{self, IsTerminal};
use std::sync::{Arc, mpsc};
use std::thread;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Unusable(#[from] Problem),
    #[error(transparent)]
    Log(#[from] StoreError),
    #[error(transparent)]
    Lock(#[from] LockError),
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

/// Proof that a person can be asked. A session without one never gets a gate that grants.
pub struct Terminal(());

pub struct LiveSession {
    pub handle: Handle,
    pub updates: UnboundedReceiver<Update>,
}

impl Terminal {
    pub fn detect() -> Option<Self> {
        (io::stdin().is_terminal() && io::stdout().is_terminal()).then_some(Self(()))
    }
}

impl LiveSession {
    /// Call it inside a multi-threaded tokio runtime.
    pub fn interactive(_: Terminal, home: Home, options: Options) -> Result<Self, StartError> {
        Self::start(Surface::Tui, home, &options)
    }

    /// As [`LiveSession::interactive`], with a gate that grants nothing.
    pub fn headless(home: Home, options: Options) -> Result<Self, StartError> {
        Self::start(Surface::Run, home, &options)
    }

    /// A TUI starts even with no settings or log that it can use, and says so.
    fn start(surface: Surface, home: Home, options: &Options) -> Result<Self, StartError> {
        let (messages, inbox) = mpsc::channel();
        let (outbox, updates) = unbounded_channel();
        let handle = Handle { messages, switch: Arc::default() };
        let loaded = load(surface, &home, options)?;
        let log = Log::new(&home);
        let (lock, opening, unreadable) = match open(&home, &log, options.resume.as_deref()) {
            Ok((lock, opening)) => (lock, opening, None),
            Err(StartError::Log(error)) if surface == Surface::Tui && !is_about_the_id(&error) => {
                let lock = SessionLock::fresh(&home);
                let opening = Opening { id: lock.id, resumed: false, news: None };
                (lock, opening, Some(Problem::new(error)))
            }
            Err(error) => return Err(error),
        };
        let tasks = tokio::runtime::Handle::current();
        let (awaited, actions) = Default::default();
        let shared = Shared {
            home,
            log,
            tasks,
            handle: handle.clone(),
            updates: Updates(outbox),
            awaited,
            actions,
        };
        let mut runtime = Runtime::new(shared, inbox, loaded, lock, opening, options);
        if let (Some(problem), Surface::Run) = (runtime.open(unreadable), surface) {
            return Err(problem.into());
        }
        let session = thread::Builder::new().name("session".into());
        session.spawn(move || runtime.run()).map_err(StartError::Thread)?;
        Ok(Self { handle, updates })
    }
}

fn load(surface: Surface, home: &Home, options: &Options) -> Result<Loaded, StartError> {
    let mut loaded = match Loaded::read(home, surface, options.no_tools, options.profile.as_deref())
    {
        Err(error)
            if surface == Surface::Tui && !matches!(error, SettingsError::NoProfile { .. }) =>
        {
            Loaded::unreadable(&error, options.no_tools)
        }
        loaded => loaded?,
    };
    if let Some(name) = &options.model {
        loaded.use_model(name);
    }
    match &loaded.model {
        Err(why) if surface != Surface::Tui => Err(why.clone().into()),
        _ => Ok(loaded),
    }
}

/// Locks and reads the session with this prefix, or else a new one.
pub fn open(
    home: &Home,
    log: &Log,
    prefix: Option<&str>,
) -> Result<(SessionLock, Opening), StartError> {
    let store = log.store()?;
    let lock = match prefix {
        Some(prefix) => SessionLock::take(home, store.resolve(prefix)?)?,
        None => SessionLock::fresh(home),
    };
    let news = Some(log.news(lock.id, Seq::ZERO)?);
    let opening = Opening { id: lock.id, resumed: prefix.is_some(), news };
    Ok((lock, opening))
}

fn is_about_the_id(error: &StoreError) -> bool {
    matches!(error, StoreError::NoSession(_) | StoreError::Ambiguous { .. })
}
