//! The lock that gives a desktop one driver at a time.

use agent_core::computer::line;
use agent_core::{CallError, ErrorCode, Place, SessionId};
use agent_home::{Held, Home, Lock};
use std::env;

pub struct DriverLock {
    lock: Lock,
    held: Option<Held>,
    session: SessionId,
}

impl DriverLock {
    pub fn new(home: &Home, session: SessionId, place: &Place) -> Result<Self, CallError> {
        let name = match place {
            Place::Mine => own_display(),
            Place::Private | Place::ConfinedDesktop(_) => format!("private-{session}"),
            Place::Browser { confinement: None, .. } => format!("browser-{session}"),
            Place::Sandbox(endpoint) => endpoint.trim_end_matches('/').to_owned(),
            place => {
                let why = format!("this version cannot drive {place}; run /computer on again");
                return Err(ErrorCode::NotAuthorized.because(why));
            }
        };
        Ok(Self { lock: home.desktop_lock(&name), held: None, session })
    }

    /// Takes the desktop, unless this session has it already.
    pub fn take(&mut self) -> Result<(), CallError> {
        if self.held.is_none() {
            let name = format!("session {} (process {})", self.session, std::process::id());
            self.held = self.lock.take_as(&name).map_err(|error| {
                ErrorCode::Internal.because(format!(
                    "the desktop's lock cannot be taken ({error}); check the agent's home"
                ))
            })?;
        }
        self.held.as_ref().map(|_| ()).ok_or_else(|| {
            let owner = self.lock.owner().filter(|owner| !owner.is_empty());
            ErrorCode::ControllerBusy.because(format!(
                "{} is driving this desktop until its turn ends; tell the person",
                line(owner.as_deref().unwrap_or("another session"), 100)
            ))
        })
    }

    pub fn leave(&mut self) {
        self.held = None;
    }
}

/// One name for a display, however its variable is spelt.
fn own_display() -> String {
    let set = |name| env::var(name).ok().filter(|value| !value.is_empty());
    if let Some(socket) = set("WAYLAND_DISPLAY") {
        return socket.rsplit('/').next().unwrap_or_default().to_owned();
    }
    let display = set("DISPLAY").unwrap_or_default();
    let (host, number) = display.rsplit_once(':').unwrap_or_default();
    format!("{}:{}", host.trim_start_matches("unix"), number.split('.').next().unwrap_or_default())
}
