//! How a command fails, and the exit status that follows.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

/// Each message names the cause and the next step.
#[derive(Debug)]
pub enum Failure {
    Failed(String),
    Usage(String),
    /// By the gate.
    Refused(String),
    /// The command has already said what is wrong; this is only its status.
    Reported(u8),
    /// Whoever read our output has gone, which is no fault of ours.
    ClosedPipe,
}

pub type Outcome = Result<(), Failure>;

impl Failure {
    pub fn failed(cause: impl Display) -> Self {
        Self::Failed(cause.to_string())
    }

    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::Failed(message) => (1, message),
            Self::Usage(message) => (2, message),
            Self::Refused(message) => (3, message),
            Self::Reported(status) => return ExitCode::from(status),
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        notice(message);
        ExitCode::from(status)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::failed(error),
        }
    }
}

/// Writes a line to stderr. Unlike `eprintln!` it survives a closed pipe.
pub fn notice(message: impl Display) {
    let _ = writeln!(io::stderr(), "agent: {}", agent_core::text::inert(&message.to_string()));
}
