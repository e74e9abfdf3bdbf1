//! Starting the broker and asking it things.

use crate::wire::Wire;
use crate::{Answer, FLAG, Reply, Request, VERSION, bundle};
use agent_core::{CallError, ErrorCode};
use agent_ticket::{POLL, Ticket};
use serde::de::DeserializeOwned;
use std::fmt::Display;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, io};

const STARTING_TIME: Duration = Duration::from_secs(15);

/// Dropping it ends the broker.
pub struct Broker {
    wire: Wire,
    /// Answers that nobody is waiting for any more.
    unwanted: usize,
}

impl Broker {
    /// `folder` must be open to its owner alone. The socket in it takes one connection.
    pub fn start(folder: &Path, ticket: &Ticket) -> Result<Self, CallError> {
        let bundle = bundle().ok_or_else(|| lost("this binary is not inside Agent.app"))?;
        let ticket = &ticket.within(STARTING_TIME);
        let socket = tempfile::Builder::new()
            .prefix("broker-")
            .make_in(folder, |path| UnixListener::bind(path));
        let socket = socket.map_err(lost)?;
        socket.as_file().set_nonblocking(true).map_err(lost)?;

        let mut open = Command::new("open");
        open.args(["-n", "-g", "-a"]).arg(bundle).args(["--args", FLAG]).arg(socket.path());
        // `open` hands its variables on, and through the broker they would reach every app.
        let kept = env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME");
        let opened = open.env_clear().envs(kept).stdin(Stdio::null()).output().map_err(lost)?;
        if !opened.status.success() {
            return Err(lost(String::from_utf8_lossy(&opened.stderr).trim()));
        }
        let stream = loop {
            match socket.as_file().accept() {
                Ok((stream, _)) => break stream,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => ticket.sleep(POLL)?,
                Err(error) => return Err(lost(error)),
            }
        };
        let mut broker = Self { wire: Wire::new(stream).map_err(lost)?, unwanted: 0 };
        let version: String = broker.receive(ticket)?;
        if version != VERSION {
            return Err(ErrorCode::VersionMismatch.because(format!(
                "Agent.app is version {version} and this agent is {VERSION}; quit agent and start it again"
            )));
        }
        Ok(broker)
    }

    pub fn ask(&mut self, request: &Request, ticket: &Ticket) -> Result<Reply, CallError> {
        self.tell(request)?;
        loop {
            let answer: Answer = self.receive(ticket)?;
            self.unwanted -= 1;
            if self.unwanted == 0 {
                return answer.map_err(|(code, message)| code.because(message));
            }
        }
    }

    /// Waits for nothing, so it also works for a call that has been stopped.
    pub fn tell(&mut self, request: &Request) -> Result<(), CallError> {
        self.wire.send(request).map_err(lost)?;
        self.unwanted += 1;
        Ok(())
    }

    fn receive<T: DeserializeOwned>(&mut self, ticket: &Ticket) -> Result<T, CallError> {
        loop {
            ticket.check()?;
            if let Some(message) = self.wire.receive(POLL).map_err(lost)? {
                return Ok(message);
            }
        }
    }
}

fn lost(cause: impl Display) -> CallError {
    let why =
        format!("the helper in Agent.app cannot be reached ({cause}); run `agent computer doctor`");
    ErrorCode::HelperUnavailable.because(why).unanswered()
}
