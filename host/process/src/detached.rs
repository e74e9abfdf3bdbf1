//! Apps that outlive `agent`.

use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};

/// A process that goes on when this is dropped.
#[derive(Debug)]
pub struct Detached(Option<Child>);

/// Starts `command` in a session of its own, with null streams and no supervisor.
pub fn spawn_detached(mut command: Command) -> io::Result<Detached> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    crate::os::detach(&mut command);
    Ok(Detached(Some(command.spawn()?)))
}

impl Detached {
    pub fn id(&self) -> u32 {
        self.0.as_ref().map_or(0, Child::id)
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.as_mut().map_or(Ok(None), Child::try_wait)
    }
}

impl Drop for Detached {
    /// Somebody has to collect the exit status, or the process stays as a zombie.
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            std::thread::spawn(move || child.wait());
        }
    }
}
