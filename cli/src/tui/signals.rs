//! The signals that ask the process to end.

use std::io;

#[cfg(unix)]
pub struct Signals([tokio::signal::unix::Signal; 4]);

#[cfg(unix)]
impl Signals {
    pub fn watch() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([
            signal(SignalKind::hangup())?,
            signal(SignalKind::interrupt())?,
            signal(SignalKind::quit())?,
            signal(SignalKind::terminate())?,
        ]))
    }

    /// Waits for one, and gives the exit status that a shell would report for it.
    pub async fn next(&mut self) -> u8 {
        let [hangup, interrupt, quit, terminate] = &mut self.0;
        tokio::select! {
            _ = hangup.recv() => 129,
            _ = interrupt.recv() => 130,
            _ = quit.recv() => 131,
            _ = terminate.recv() => 143,
        }
    }
}

#[cfg(windows)]
pub struct Signals(tokio::signal::windows::CtrlBreak, tokio::signal::windows::CtrlClose);

#[cfg(windows)]
impl Signals {
    pub fn watch() -> io::Result<Self> {
        Ok(Self(tokio::signal::windows::ctrl_break()?, tokio::signal::windows::ctrl_close()?))
    }

    /// Waits for one, and gives the exit status.
    pub async fn next(&mut self) -> u8 {
        tokio::select! {
            _ = self.0.recv() => 1,
            _ = self.1.recv() => 1,
        }
    }
}
