//! A connection that only the home's owner can make.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

pub use platform::{Acceptor, Outgoing, connect};

use agent_core::SessionId;
use agent_home::Home;
use std::path::PathBuf;

const ENDING: &str = ".sock";

/// The file that shows that a session listens. On Unix it is the socket itself.
pub fn address(home: &Home, session: SessionId) -> PathBuf {
    home.path().join("run").join(format!("session-{session}{ENDING}"))
}

/// The open sessions that listen. A dead session's socket has no lock beside it.
pub fn listening(home: &Home) -> Vec<SessionId> {
    let mut sessions = home.open_sessions_with(ENDING);
    sessions.sort();
    sessions
}
