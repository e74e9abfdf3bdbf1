//! The driver's own checks, each within a time limit.

use crate::{NOT_FOUND, Variables, find_driver};
use agent_core::{CallError, ErrorCode};
use agent_process::{Output, Spec};
use agent_ticket::Ticket;
use std::io;
use std::path::Path;
use std::time::Duration;

const CHECK_TIME: Duration = Duration::from_secs(10);
const MAX_OUTPUT: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub enum Check {
    Doctor,
    Permissions,
}

impl Check {
    /// Leaves no process behind, however it ends.
    pub fn run(self, variables: &Variables, ticket: &Ticket) -> Result<Output, CallError> {
        let args: &[&str] = match self {
            Self::Doctor => &["doctor", "--json"],
            Self::Permissions => &["permissions", "status", "--json"],
        };
        let driver = find_driver().ok_or(ErrorCode::HelperUnavailable.because(NOT_FOUND))?;
        let spec = Spec::new(&driver).args(args).env_clear().envs(variables);
        let output = spec.output(CHECK_TIME, MAX_OUTPUT, || ticket.check().is_err());
        ticket.check()?;
        output.map_err(|error| cannot_start(&driver, &error))
    }
}

pub(crate) fn cannot_start(driver: &Path, error: &io::Error) -> CallError {
    let driver = driver.display();
    ErrorCode::HelperUnavailable
        .because(format!("cannot start {driver}: {error}; remove it and run `/computer setup`"))
}
